import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { ChalklineError } from "@chalkline/estimation/internal";
import { FILE_ROLES, type FileRole, type MappingInput, type PanelFile } from "@chalkline/intake/internal";
import { readSettingsFile } from "./settings-file.ts";
import type { FileFlags } from "./flags.ts";

const ONE_ROSTER_FILES = [
  "enrollments.csv",
  "classes.csv",
  "academicSessions.csv",
  "users.csv",
  "courses.csv",
];

export async function resolvePanelFiles(flags: FileFlags): Promise<PanelFile[]> {
  const mappings = new Map(await Promise.all((flags.mapping ?? []).map(readMapping)));
  const unused = [...mappings.keys()].find((role) => flags[role] === undefined);
  if (unused !== undefined) {
    throw new ChalklineError(
      "INVALID_INPUT",
      `There is a mapping for the ${unused}, but no --${unused} file.`,
    );
  }
  const subjects = flags.fileSubject ?? [];
  // One subject for several wide files would turn the second subject's scores into retests of the first.
  const onlySubject = flags.scores?.length === 1 ? flags.subject : undefined;
  return FILE_ROLES.flatMap((role) =>
    (role === "roster" ? expandOneRosterPaths(flags.roster ?? []) : (flags[role] ?? [])).map((path, i) => ({
      role,
      ...parseSheetSuffix(path, mappings.get(role)),
      subject: role === "scores" ? (subjects[i] ?? onlySubject) : undefined,
    })),
  );
}

/** Expands a OneRoster directory, or a lone enrollments.csv, into the files that form a roster. */
function expandOneRosterPaths(paths: readonly string[]): string[] {
  return paths.flatMap((path) => {
    const isDirectory = existsSync(path) && statSync(path).isDirectory();
    const isLoneEnrollments = paths.length === 1 && basename(path) === ONE_ROSTER_FILES[0];
    if (!isDirectory && !isLoneEnrollments) return path;
    const set = ONE_ROSTER_FILES.map((name) => join(isDirectory ? path : dirname(path), name));
    return existsSync(set[0]) && existsSync(set[1]) ? set.filter((file) => existsSync(file)) : path;
  });
}

async function readMapping(flag: string): Promise<[FileRole, MappingInput]> {
  const named = FILE_ROLES.find((role) => flag.startsWith(`${role}=`));
  const path = named === undefined ? flag : flag.slice(named.length + 1);
  return [named ?? "scores", await readSettingsFile(path)];
}

/** `book.xlsx#2023` is the sheet 2023 of that workbook. */
function parseSheetSuffix(argument: string, mapping?: MappingInput): Pick<PanelFile, "path" | "mapping"> {
  const [, path, sheet] = /^(.+\.xlsx)#(.+)$/i.exec(argument) ?? [];
  return path === undefined || existsSync(argument)
    ? { path: argument, mapping }
    : { path, mapping: { ...mapping, sheet } };
}

export function rejectOverwritingInputs(inputs: readonly PanelFile[], outputs: readonly string[]): void {
  const resolveRealPaths = (paths: readonly string[]): string[] =>
    paths.filter((path) => existsSync(path)).map((path) => realpathSync(path));
  const conflict = resolveRealPaths(outputs).find((path) =>
    resolveRealPaths(inputs.map((file) => file.path)).includes(path),
  );
  if (conflict !== undefined)
    throw new ChalklineError(
      "INVALID_INPUT",
      `${conflict} is an input, and would be overwritten. Write somewhere else.`,
    );
}
