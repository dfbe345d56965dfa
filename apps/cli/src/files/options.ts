import type { FileRole, LoadedPanel, PanelFile, ReadOptionsInput } from "@chalkline/intake/internal";
import { type Command, InvalidArgumentError, Option } from "commander";
import { createProgressReporter } from "../output/print.ts";
import type { FileFlags } from "./flags.ts";

interface FileRequest {
  readonly files: PanelFile[];
  readonly options: ReadOptionsInput;
}

const ROLE_HELP: Readonly<Record<FileRole, string>> = {
  scores: "test scores: CSV, TSV, gzip, xlsx or Parquet (each file option may be repeated)",
  roster: "links from students to teachers, or a OneRoster directory",
  teachers: "teachers' names, experience and credentials by year",
  schools: "schools' names and principals by year",
  ratings: "published ratings from any system",
};

const ALL_ROLES = Object.keys(ROLE_HELP) as FileRole[];

function appendValue(value: string, previous: string[] = []): string[] {
  return [...previous, value];
}

function appendCodes(value: string, previous: number[] = []): number[] {
  const codes = value.split(",").map((code) => (code.trim() === "" ? NaN : Number(code)));
  if (!codes.every(Number.isFinite)) throw new InvalidArgumentError("Give numbers, such as 999 or -1,-9.");
  return [...previous, ...codes];
}

/** The options that `fit` shares with the commands that read a set of files. */
export function createTextOptions(): Option[] {
  return [
    new Option("--decimal-mark <mark>", "for numbers such as 1,234").choices(["point", "comma"]),
    new Option("--encoding <encoding>", "of text files that are not UTF-8").choices([
      "utf-8",
      "windows-1252",
      "macintosh",
    ]),
    new Option("--missing-code <text>", "text that stands for a missing number").argParser(appendValue),
  ];
}

/** The options of every command that reads a set of files. */
export function addFileOptions(command: Command, roles: readonly FileRole[] = ALL_ROLES): Command {
  const scopes = ["statewide", "local"];
  const options = [
    ...roles.map((role) => new Option(`--${role} <file>`, ROLE_HELP[role]).argParser(appendValue)),
    new Option(
      "--mapping <[role=]file>",
      "a JSON column mapping, for the scores unless a role is named",
    ).argParser(appendValue),
    new Option(
      "--file-subject <subject>",
      "the subject of each SGP wide or i-Ready score file, in order",
    ).argParser(appendValue),
    new Option("--keep <column>", "keep a further column of the scores or teachers").argParser(appendValue),
    new Option("--ids <scope>", "how school and teacher codes are issued").choices(scopes),
    new Option("--student-ids <scope>", "how student ids are issued").choices(scopes),
    new Option("--placeholder <codes>", "codes that stand for no score, such as 999,-1").argParser(
      appendCodes,
    ),
    new Option(
      "--no-detect-placeholders",
      "take 0, 999 and negative scores as real even where they lie apart",
    ),
    new Option("--date-order <order>", "for dates such as 04/05/2023").choices(["month-first", "day-first"]),
    ...createTextOptions(),
    new Option("--term <term>", "the term whose scores count, such as spring, or all"),
    new Option("--prior-term <term>", "measure growth from this term of the same year").choices([
      "fall",
      "winter",
    ]),
    new Option("--test-name <name>", "a value of test_name whose scores count").argParser(appendValue),
    new Option("--retests <rule>", "which of several scores on one test counts").choices([
      "earliest",
      "latest",
      "highest",
    ]),
    new Option("--shared-ids <rule>", "for student ids that several children share").choices([
      "set-aside",
      "keep",
    ]),
    new Option("--off-scale <rule>", "for scores off their test's scale").choices(["set-aside", "keep"]),
    new Option("--lunch-code <code>", "a value of frl that means free or reduced-price lunch").argParser(
      appendValue,
    ),
    new Option(
      "--subject-name <label=subject>",
      "read a subject label as another, such as Numeracy=math",
    ).argParser(appendValue),
    new Option("--leading-zeros <rule>", "whether 0130 and 130 are one id or two").choices([
      "ignore",
      "keep",
    ]),
    new Option("--teacher-lists <rule>", 'whether "T1; T2" is two teachers or one').choices([
      "split",
      "keep",
    ]),
    new Option("--roster-year-offset <years>", "added to the roster's years: -1, 0 or 1").argParser(Number),
  ];
  for (const option of options) command.addOption(option.helpGroup("Files:"));
  return command;
}

/** Translates the flags into intake's file list and read options. */
export async function buildFileRequest(flags: FileFlags): Promise<FileRequest> {
  const { resolvePanelFiles } = await import("./panel-files.ts");
  const { ids, studentIds, detectPlaceholders, decimalMark, dateOrder } = flags;
  const { encoding, term, priorTerm, retests, sharedIds, offScale } = flags;
  const { leadingZeros, teacherLists, rosterYearOffset } = flags;
  return {
    files: await resolvePanelFiles(flags),
    options: {
      ...{ ids, studentIds, detectPlaceholders, decimalMark, dateOrder },
      ...{ encoding, term, priorTerm, retests, sharedIds, offScale },
      ...{ leadingZeros, teacherLists, rosterYearOffset },
      placeholderScores: flags.placeholder,
      extraColumns: flags.keep,
      testNames: flags.testName,
      missingCodes: flags.missingCode,
      lunchCodes: flags.lunchCode,
      subjectNames: flags.subjectName,
    },
  };
}

/** Reads the files that the flags name, with progress and warnings on standard error. */
export async function loadFiles(
  flags: FileFlags,
  extraColumns: readonly string[] = [],
): Promise<LoadedPanel> {
  const { loadPanel } = await import("@chalkline/intake/internal");
  const { files, options } = await buildFileRequest({
    ...flags,
    keep: [...(flags.keep ?? []), ...extraColumns],
  });
  const loaded = await loadPanel(files, options, createProgressReporter());
  for (const warning of loaded.warnings) console.error(`warning: ${warning}`);
  return loaded;
}
