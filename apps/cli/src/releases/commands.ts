import { type Command, Option } from "commander";
import { addDataOption, createIntegerParser, type ReportFlags } from "../store/options.ts";
import type { ExportFlags } from "./public-file.ts";
import type { CreateFlags, PublishFlags } from "./releases.ts";
import type { ReportsFlags } from "./reports.ts";

const RELEASE_ID = "the id that `release create` printed";
const parseDayCount = createIntegerParser(730);

export function addReleaseCommands(program: Command): void {
  const release = program.command("release").description("prepare and publish a year's results together");
  const addCommand = (name: string, description: string): Command =>
    addDataOption(release.command(name))
      .description(description)
      .option("--json", "print the result as JSON");
  const load = (): Promise<typeof import("./releases.ts")> => import("./releases.ts");

  addCommand("create", "fit and replay a plan's runs on a dataset version, as a draft release")
    .argument("<dataset>", "the id that `import` printed")
    .requiredOption("--name <name>", "what schools will see it called")
    .option("--plan <file>", "the models and settings, as JSON; by default those of the last release")
    .addOption(new Option("--default-plan", "ignore the plan of the last release").conflicts("plan"))
    .action(async (datasetId: string, flags: CreateFlags) => (await load()).createRelease(datasetId, flags));

  addCommand("publish", "show all of a release's runs to schools")
    .argument("<release>", RELEASE_ID)
    .option("--appeal-days <n>", "the length of the appeals window (default: 30)", parseDayCount)
    .action(async (id: string, flags: PublishFlags) => (await load()).publishRelease(id, flags));

  addCommand("list", "list the releases, newest first").action(async (flags: ReportFlags) =>
    (await load()).listReleases(flags),
  );

  addCommand("show", "print a release's plan, runs and checks")
    .argument("<release>", RELEASE_ID)
    .action(async (id: string, flags: ReportFlags) => (await load()).showRelease(id, flags));

  addCommand("appeals", "move the end of a release's appeals window")
    .argument("<release>", RELEASE_ID)
    .requiredOption("--days <n>", "days from now; 0 closes the window", parseDayCount)
    .action(async (id: string, flags: ReportFlags & { days: number }) =>
      (await load()).scheduleAppeals(id, flags),
    );

  addCommand("reports", "write a PDF for each district, school and teacher")
    .argument("<release>", RELEASE_ID)
    .requiredOption("--out <directory>", "where to write them")
    .action(async (id: string, flags: ReportsFlags) => (await import("./reports.ts")).saveReports(id, flags));

  addDataOption(release.command("export"))
    .description("write the public file: districts, schools and student groups, with small groups suppressed")
    .argument("<release>", RELEASE_ID)
    .option(
      "--min-students <n>",
      "the fewest students behind a published figure (default: 10)",
      createIntegerParser(10_000),
    )
    .requiredOption("--out <file>", "a CSV file, or Parquet if its name ends in .parquet")
    .action(async (id: string, flags: ExportFlags) =>
      (await import("./public-file.ts")).savePublicFile(id, flags),
    );

  addCommand("withdraw", "take a release away from schools for good")
    .argument("<release>", RELEASE_ID)
    .requiredOption("--reason <text>", "why; schools read it")
    .action(async (id: string, flags: ReportFlags & { reason: string }) =>
      (await load()).withdrawRelease(id, flags),
    );
}
