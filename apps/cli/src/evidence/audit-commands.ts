import { type Command, Option } from "commander";
import { addDataOption, type StoreFlags } from "../store/options.ts";
import type { DisclosureFlags, VerifyStoreFlags } from "./audit.ts";

/** Each option of `audit log`, with its name in the API. */
const FILTERS = [
  ["action", "action", "of this action, such as run.published"],
  ["actor", "actor", "by the user with this email address"],
  ["teacher", "teacherId", "about this teacher"],
  ["school", "schoolId", "about this school"],
  ["run", "runId", "about this run"],
  ["dataset", "datasetId", "about this dataset"],
  ["from", "from", "at or after this time, in ISO 8601"],
  ["to", "to", "before this time"],
] as const;

type LogFlags = StoreFlags & Partial<Record<(typeof FILTERS)[number][0] | "out", string>>;

function buildLogFilter(flags: LogFlags): URLSearchParams {
  const filter = new URLSearchParams();
  for (const [flag, name] of FILTERS) if (flags[flag] !== undefined) filter.set(name, flags[flag]);
  return filter;
}

export function addAuditCommands(program: Command): void {
  const audit = program.command("audit").description("check and read the audit log");
  const addCommand = (name: string, description: string): Command =>
    addDataOption(audit.command(name).description(description));

  addCommand("verify", "check the log, and every dataset, setting and estimate against it")
    .option("--checkpoint <file>", "also check that the log has only grown since this checkpoint")
    .option("--json", "print the finding as JSON")
    .action(async (flags: VerifyStoreFlags) => (await import("./audit.ts")).verifyStore(flags));
  addCommand("checkpoint", "print the log's signed checkpoint, to keep somewhere else")
    .option("--out <file>", "write it to a new file")
    .action(async (flags: StoreFlags & { out?: string }) =>
      (await import("./audit.ts")).saveCheckpoint(flags),
    );
  addCommand("key", "print the public key that signs checkpoints, bundles and receipts").action(
    async (flags: StoreFlags) => (await import("./audit.ts")).printKey(flags),
  );

  const log = addCommand("log", "export the log's entries as they were hashed, one a line");
  for (const [flag, , description] of FILTERS) log.option(`--${flag} <value>`, `only entries ${description}`);
  log
    .option("--out <file>", "write them to a file")
    .action(async (flags: LogFlags) => (await import("./audit.ts")).exportLog(buildLogFilter(flags), flags));

  addCommand("disclosures", "list who has seen one teacher's or student's data")
    .addOption(new Option("--teacher <id>", "the teacher's id in the input files").conflicts("student"))
    .option("--student <id>", "the student's id or pseudonym")
    .option("--json", "print them as JSON")
    .action(async (flags: DisclosureFlags) => (await import("./audit.ts")).listDisclosures(flags));
}
