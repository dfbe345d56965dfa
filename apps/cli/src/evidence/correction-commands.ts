import type { Command } from "commander";
import { addDataOption, type ReportFlags } from "../store/options.ts";
import type { DecisionFlags, ScopeFlags } from "./corrections.ts";

const ALL_UNITS = "give every unit new figures, and not only those whose own rows change";

export function addCorrectionCommands(program: Command): void {
  const correction = program
    .command("correction")
    .description("decide on the corrections that schools asked for");
  const addCommand = (usage: string, description: string): Command =>
    addDataOption(correction.command(usage).description(description));

  addCommand("list", "list those that are pending")
    .option("--all", "also those that were decided")
    .option("--json", "print them as JSON")
    .action(async (flags: ReportFlags & { all?: boolean }) =>
      (await import("./corrections.ts")).listCorrections(flags),
    );
  addCommand("preview <ids...>", "show what they would do to the estimates, and store nothing")
    .option("--all-units", ALL_UNITS)
    .option("--run <run>", "which of the runs that would get new figures to show")
    .option("--json", "print every change as JSON")
    .action(async (ids: string[], flags: ScopeFlags & { run?: string }) =>
      (await import("./corrections.ts")).previewCorrections(ids, flags),
    );
  addCommand("accept <ids...>", "amend their release, and correct the latest dataset version too")
    .option("--all-units", ALL_UNITS)
    .requiredOption("--reason <text>", "why")
    .option("--json", "print the new dataset's and runs' ids as JSON")
    .action(async (ids: string[], flags: DecisionFlags) =>
      (await import("./corrections.ts")).acceptCorrections(ids, flags),
    );
  addCommand("decline <id>", "turn one down")
    .requiredOption("--reason <text>", "why")
    .action(async (id: string, flags: DecisionFlags) =>
      (await import("./corrections.ts")).declineCorrection(id, flags),
    );
}
