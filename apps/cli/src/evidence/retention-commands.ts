import { type Command, Option } from "commander";
import { addDataOption } from "../store/options.ts";
import type { RetentionFlags } from "./retention.ts";

export function addRetentionCommands(program: Command): void {
  const retention = program.command("retention").description("keep or destroy a dataset's student rows");
  const addCommand = (name: string, description: string): Command =>
    addDataOption(retention.command(`${name} <dataset>`).description(description)).requiredOption(
      "--reason <text>",
      "why; it is kept for good, so name no student",
    );

  addCommand("hold", "place a legal hold, so that no version can be destroyed").action(
    async (id: string, flags: RetentionFlags) => (await import("./retention.ts")).holdDataset(id, flags),
  );
  addCommand("release", "lift a legal hold").action(async (id: string, flags: RetentionFlags) =>
    (await import("./retention.ts")).releaseDataset(id, flags),
  );
  addCommand("destroy", "destroy the keys to a dataset's student rows, for good")
    .addOption(
      new Option("--versions <which>", "required if other versions hold rows").choices(["all", "this"]),
    )
    .action(async (id: string, flags: RetentionFlags) =>
      (await import("./retention.ts")).destroyDataset(id, flags),
    );
}
