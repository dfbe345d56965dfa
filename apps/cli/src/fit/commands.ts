import type { Command } from "commander";
import { createTextOptions } from "../files/options.ts";
import type { FitFlags } from "./fit.ts";

export function addFitCommands(program: Command): void {
  const command = program
    .command("fit")
    .description("fit a mixed model in lme4's language, or a regression in fixest's, to any table")
    .argument("<file>", "CSV, TSV, gzip, xlsx or Parquet")
    .requiredOption(
      "--formula <formula>",
      'the model, such as "y ~ x + (1 + x | school)" or "y ~ x | school + year"',
    )
    .option("--weights <column>", "weight each row by this column")
    .option("--cluster <column>", "for a regression: cluster the standard errors by this column")
    .option("--robust", "for a regression: allow for unequal error variances")
    .option("--ml", "use maximum likelihood in place of REML")
    .option("--compare <formula...>", "test the model against others, by likelihood ratio, AIC and BIC")
    .option("--modes [group...]", "also give each level's conditional mode and standard deviation")
    .option("--modes-out <file>", "write the modes to a CSV or Parquet file instead")
    .option("--json", "print one JSON object")
    .action(async (file: string, flags: FitFlags) => (await import("./fit.ts")).fitFile(file, flags));
  for (const option of createTextOptions()) command.addOption(option);
}
