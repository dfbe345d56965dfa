import { MODELS } from "@chalkline/estimation/internal";
import { type Command, Option } from "commander";
import { addFileOptions } from "../files/options.ts";
import { createIntegerParser } from "../store/options.ts";
import type { EstimateFlags } from "./estimate.ts";

export function addEstimateCommands(program: Command): void {
  const model = new Option("--model <model>", "the model to fit").choices(MODELS.map(({ name }) => name));
  const estimate = program
    .command("estimate")
    .description("fit a value-added model to files, with no server or store")
    .addOption(model.makeOptionMandatory())
    .option("--subject <subject>", "the outcome subject (default: math, or all for a composite)")
    .option("--settings <file>", "the model's settings, as JSON; `chalkline models MODEL` lists them")
    .requiredOption("--out <directory>", "where to write the estimates, exclusions, summary and lineage")
    .option("--sample", "also write the analysis sample, with each row's terms and predicted score")
    .option("--reports", "also write unrated units, schools' growth by student group, and a ratings file")
    .option(
      "--min-students <n>",
      "with --reports: suppress student groups smaller than this (default: 10)",
      createIntegerParser(10_000),
    )
    .action(async (flags: EstimateFlags) => (await import("./estimate.ts")).runEstimate(flags));
  addFileOptions(estimate, ["scores", "roster", "teachers", "schools"]);

  program
    .command("models")
    .description("list the models, or one model's settings")
    .argument("[model]")
    .action(async (name?: string) => console.log((await import("./describe.ts")).describeModels(name)));
}
