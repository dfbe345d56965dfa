import { type Command, Option } from "commander";
import { addFileOptions } from "../files/options.ts";
import { type ServiceFlags, addServeOptions } from "../operations/service-options.ts";
import { type ReportFlags, addDataOption } from "../store/options.ts";
import type { ImportFlags } from "./import.ts";
import type { RunFlags } from "./run.ts";

export function addDataCommands(program: Command): void {
  addServeOptions(addDataOption(program.command("demo"), ".chalkline/demo"))
    .description("serve a simulated district, and print a sign-in link for each role")
    .action(async (flags: ServiceFlags) => (await import("./demo.ts")).serveDemo(flags));

  addFileOptions(addDataOption(program.command("import")))
    .description("check files and store them as a dataset")
    .option("--name <name>", "what to call the dataset")
    .option("--add-to <dataset>", "add the files to a dataset, which makes a new version of it")
    .option("--replace", "with --add-to, let records that differ replace the stored ones")
    .option("--drop-later-versions", "allow --add-to an earlier version, without the files added since")
    .option("--mappings-from <dataset>", "reuse the column mappings and options saved with a dataset")
    .option("--set-aside <file>", "save the rows that were set aside, as CSV")
    .option("--preview", "show how each file would be read, and store nothing")
    .option("--json", "print the dataset's id and quality report as JSON")
    .action(async (flags: ImportFlags) => (await import("./import.ts")).importFiles(flags));

  addDataOption(program.command("run"))
    .description("fit a model or make a study on a stored dataset, and store the result")
    .argument("[dataset]", "the id that `import` printed; a study that simulates its own data takes none")
    .addOption(new Option("--model <name>", "the model to fit").conflicts(["study", "of"]))
    .option("--study <name>", "the study to make")
    .addOption(
      new Option("--formula <formula>", "fit a mixed model in lme4's language").conflicts(["model", "study"]),
    )
    .option("--of <runs...>", "the model runs that the study reads")
    .option("--subject <subject>", "the subject, such as math")
    .option("--settings <file>", "further settings, as JSON")
    .option("--out <file>", "save the estimates as CSV, or the study's result as JSON")
    .option("--json", "print the run's id and digest as JSON")
    .action(async (dataset: string | undefined, flags: RunFlags) => {
      await (await import("./run.ts")).runOnDataset(dataset, flags);
    });

  addDataOption(program.command("publish"))
    .description("check a run, and show its estimates to principals and teachers")
    .argument("<run>", "the id that `run` printed")
    .option("--json", "print the run's id and digest as JSON")
    .action(async (run: string, flags: ReportFlags) => {
      await (await import("./publish.ts")).publishStoredRun(run, flags);
    });

  addDataOption(program.command("list"))
    .description("list the newest datasets and runs of a store")
    .option("--json", "print them as JSON")
    .action(async (flags: ReportFlags) => (await import("./list.ts")).listDatasetsAndRuns(flags));
}
