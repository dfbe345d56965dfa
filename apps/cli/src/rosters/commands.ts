import type { Command } from "commander";
import { addDataOption, createIntegerParser, type ReportFlags } from "../store/options.ts";
import type { ApproveFlags, LinkFlags } from "./schools.ts";

const WINDOW_ID = "the id that `roster open` printed";
const SCHOOL_ID = "the school's id";

export function addRosterCommands(program: Command): void {
  const roster = program
    .command("roster")
    .description("have teachers and principals verify a year's rosters");
  const addCommand = (name: string, description: string): Command =>
    addDataOption(roster.command(name)).description(description).option("--json", "print the result as JSON");
  const loadWindows = (): Promise<typeof import("./windows.ts")> => import("./windows.ts");
  const loadSchools = (): Promise<typeof import("./schools.ts")> => import("./schools.ts");

  addCommand("open", "open a window for one year of a dataset")
    .argument("<dataset>", "the id that `import` printed")
    .option(
      "--year <year>",
      "the year in which the school year ends (default: the last)",
      createIntegerParser(9999),
    )
    .action(async (id: string, flags: ReportFlags & { year?: number }) =>
      (await loadWindows()).openWindow(id, flags),
    );

  addCommand("names", "store students' names, for their own teachers and principals to see")
    .argument("<window>", WINDOW_ID)
    .argument("<file>", "a file with the columns student_id and student_name")
    .action(async (id: string, file: string, flags: ReportFlags) =>
      (await loadWindows()).importNames(id, file, flags),
    );

  addCommand("list", "list the windows, newest first").action(async (flags: ReportFlags) =>
    (await loadWindows()).listWindows(flags),
  );

  addCommand("status", "list the schools that are not approved, and their teachers who have not submitted")
    .argument("<window>", WINDOW_ID)
    .action(async (id: string, flags: ReportFlags) => (await loadSchools()).listOutstanding(id, flags));

  addCommand("show", "print a school's students and their links")
    .argument("<window>", WINDOW_ID)
    .argument("<school>", SCHOOL_ID)
    .action(async (id: string, schoolId: string, flags: ReportFlags) =>
      (await loadSchools()).showSchool(id, schoolId, flags),
    );

  addCommand("set", "add, remove or reweight one link")
    .argument("<window>", WINDOW_ID)
    .argument("<school>", SCHOOL_ID)
    .requiredOption("--student <id>", "the student's id")
    .requiredOption("--subject <name>", "the subject")
    .requiredOption("--teacher <id>", "the teacher's id")
    .requiredOption("--share <share>", "from 0 to 1; 0 removes the link")
    .action(async (id: string, schoolId: string, flags: LinkFlags) =>
      (await loadSchools()).setLink(id, schoolId, flags),
    );

  addCommand("approve", "approve a school's rosters")
    .argument("<window>", WINDOW_ID)
    .argument("<school>", SCHOOL_ID)
    .option("--allow-unclaimed", "accept students with no teacher")
    .option("--allow-unsubmitted", "accept rosters that their teachers have not submitted")
    .action(async (id: string, schoolId: string, flags: ApproveFlags) =>
      (await loadSchools()).approveSchool(id, schoolId, flags),
    );

  addCommand("close", "apply the approved changes as one new dataset version")
    .argument("<window>", WINDOW_ID)
    .option("--allow-outstanding", "close although some schools are not approved, and discard their edits")
    .action(async (id: string, flags: ReportFlags & { allowOutstanding?: boolean }) =>
      (await loadWindows()).closeWindow(id, flags),
    );

  addCommand("changes", "list the links that closing changed, and who changed each")
    .argument("<window>", WINDOW_ID)
    .action(async (id: string, flags: ReportFlags) => (await loadWindows()).listChanges(id, flags));
}
