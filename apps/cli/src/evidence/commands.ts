import { Argument, type Command, Option } from "commander";
import { addDataOption, type ReportFlags, type StoreFlags } from "../store/options.ts";
import { addAuditCommands } from "./audit-commands.ts";
import { addCorrectionCommands } from "./correction-commands.ts";
import { addRetentionCommands } from "./retention-commands.ts";
import { addPeriodOptions, type PeriodFlags } from "./select-estimate.ts";
import type { VerifyFlags } from "./verify.ts";

const RUN = "the id that `run` printed";
const UNIT = "the teacher's or school's id in the input files";

export function addEvidenceCommands(program: Command): void {
  const addStoreCommand = (name: string, description: string): Command =>
    addDataOption(program.command(name).description(description));

  addPeriodOptions(addStoreCommand("explain", "derive one estimate from its students' scores"))
    .argument("<run>", RUN)
    .argument("<unit>", UNIT)
    .option("--json", "print the derivation as JSON")
    .action(async (runId: string, unitId: string, flags: ReportFlags & PeriodFlags) =>
      (await import("./estimate.ts")).explainStoredEstimate(runId, unitId, flags),
    );

  addStoreCommand("replay", "compute a run again from its stored inputs, and compare digests")
    .argument("<run>", RUN)
    .option("--json", "print the finding as JSON")
    .action(async (id: string, flags: ReportFlags) => (await import("./run.ts")).replayRun(id, flags));

  addStoreCommand("compare", "show what differs between two runs, and who moved")
    .argument("<before>", "the earlier run")
    .argument("<after>", "the later run")
    .option("--json", "print every change as JSON")
    .action(async (beforeId: string, afterId: string, flags: ReportFlags) =>
      (await import("./compare.ts")).compareRuns(beforeId, afterId, flags),
    );

  addStoreCommand("bundle", "save a run's pseudonymised inputs, results and proofs as one file")
    .argument("<run>", RUN)
    .requiredOption("--out <file>", "the zip file to write")
    .action(async (id: string, flags: StoreFlags & { out: string }) =>
      (await import("./run.ts")).saveBundle(id, flags),
    );

  addPeriodOptions(
    addStoreCommand("receipt", "save the proof of one estimate, with nobody else's data in it"),
  )
    .argument("<run>", RUN)
    .argument("<unit>", UNIT)
    .requiredOption("--out <file>", "the JSON file to write")
    .action(async (runId: string, unitId: string, flags: StoreFlags & PeriodFlags & { out: string }) =>
      (await import("./estimate.ts")).saveReceipt(runId, unitId, flags),
    );

  addPeriodOptions(program.command("verify"))
    .description("check a bundle or a receipt, with no server or store")
    .argument("<file>", "the bundle or receipt")
    .option("--key <key>", "the public key that must have signed it, its fingerprint, or a file with either")
    .option(
      "--explain <unit>",
      "also derive an estimate of the bundle, by its teacher's pseudonym or school's id",
    )
    .addOption(
      new Option("--receipt <file>", "or derive the estimate that this receipt is for").conflicts("explain"),
    )
    .option("--json", "print the finding as JSON")
    .action(async (file: string, flags: VerifyFlags) =>
      (await import("./verify.ts")).verifyFile(file, flags),
    );

  addStoreCommand("lineage", "export a run's lineage as OpenLineage events, one a line")
    .argument("<run>", RUN)
    .option("--out <file>", "write them to a file")
    .action(async (id: string, flags: StoreFlags & { out?: string }) =>
      (await import("./run.ts")).exportLineage(id, flags),
    );

  addStoreCommand("withdraw", "take a published run away from principals and teachers for good")
    .argument("<run>", RUN)
    .requiredOption("--reason <text>", "why; it is kept for good, so name no student")
    .action(async (id: string, flags: StoreFlags & { reason: string }) =>
      (await import("./run.ts")).withdrawRun(id, flags),
    );

  addStoreCommand("require-sign-off", "set whether publishing needs a reviewer's sign-off")
    .addArgument(new Argument("<answer>").choices(["yes", "no"]))
    .action(async (answer: string, flags: StoreFlags) =>
      (await import("./run.ts")).setSignOffRequired(answer === "yes", flags),
    );

  addAuditCommands(program);
  addCorrectionCommands(program);
  addRetentionCommands(program);
}
