import { USABLE } from "@chalkline/estimation/internal";
import { listReasonCounts, tallyReasons } from "../assemble/reasons.ts";
import { forEachDuplicateKeyRange, SORT_KEYS, type Table, type Tables } from "../assemble/table.ts";
import { formatCountOf, formatTruncatedList } from "../diagnostics/file-error.ts";
import type { IntakeLog } from "../diagnostics/intake-log.ts";
import { FILE_ROLES, type FileRole } from "../fields/fields.ts";
import type { ReadOptions } from "../options/read-options.ts";
import { rejectOverlappingFiles } from "./overlaps.ts";
import { setAsidePlaceholders } from "./placeholders.ts";
import {
  sortDuplicateRanges,
  setAsideDisagreements,
  setAsideRepeats,
  type DuplicateKeyRange,
} from "./repeats.ts";
import { setAsideConflictingGrades, setAsideRetests } from "./retests.ts";
import { fillShares, joinRepeatedLinks, scaleShares } from "./shares.ts";

interface Rule {
  readonly name: string;
  readonly description: string;
  /** May return details for the lineage. */
  readonly apply: (() => Record<string, string | number> | undefined) | (() => void);
}

/** Leaves at most one usable row for each key, first among the rows with that key. Each rule is a step of the lineage. */
export function applyRules(
  tables: Tables,
  files: readonly string[],
  options: ReadOptions,
  log: IntakeLog,
): void {
  for (const role of FILE_ROLES) {
    const table = tables.get(role);
    if (table !== undefined) checkTable(role, table, files, options, log);
  }
}

function checkTable(
  role: FileRole,
  table: Table,
  files: readonly string[],
  options: ReadOptions,
  log: IntakeLog,
): void {
  const duplicateRanges: DuplicateKeyRange[] = [];
  forEachDuplicateKeyRange(table, SORT_KEYS[role], (start, end) => duplicateRanges.push([start, end]));
  sortDuplicateRanges(table, duplicateRanges);
  if (role === "scores" && options.retests === null) rejectOverlappingFiles(table, duplicateRanges, files);
  const repeats: Rule = {
    name: `drop-repeated-${role}`,
    description: `Kept one of each set of rows in the ${role} that say the same.`,
    apply: () => setAsideRepeats(table, duplicateRanges),
  };
  let before = tallyReasons(table.setAside);
  for (const { name, description, apply } of [
    repeats,
    ...getRules(role, table, duplicateRanges, options, log),
  ]) {
    const details = apply() ?? undefined;
    const after = tallyReasons(table.setAside);
    const excluded = listReasonCounts(after.map((rows, reason) => rows - before[reason]));
    log.record({ name, description, rowsIn: before[USABLE], rowsOut: after[USABLE], excluded, details });
    before = after;
  }
  sortDuplicateRanges(table, duplicateRanges);
  const reasons = listReasonCounts(before).map(
    ({ reason, rows }) => `${reason}: ${rows.toLocaleString("en-US")}`,
  );
  if (reasons.length > 0) {
    log.warn(
      `Set aside ${formatCountOf(table.length - before[USABLE], "row")} of the ${role} (${reasons.join("; ")}).`,
    );
  }
}

function getRules(
  role: FileRole,
  table: Table,
  duplicateRanges: DuplicateKeyRange[],
  options: ReadOptions,
  log: IntakeLog,
): Rule[] {
  if (role === "scores") return createScoreRules(table, duplicateRanges, options, log);
  if (role === "roster") return createRosterRules(table, duplicateRanges, log);
  const description = `Set aside rows of the ${role} that disagree about one unit and year.`;
  return [{ name: `check-${role}`, description, apply: () => setAsideDisagreements(table, duplicateRanges) }];
}

function createScoreRules(
  scores: Table,
  duplicateRanges: DuplicateKeyRange[],
  options: ReadOptions,
  log: IntakeLog,
): Rule[] {
  return [
    {
      name: "set-aside-placeholders",
      description:
        "Set aside declared codes, and 0, 999 or negative codes that lie apart from a test's scores.",
      apply: () => {
        const codes = formatTruncatedList(setAsidePlaceholders(scores, options).map(String));
        if (codes === "") return undefined;
        log.warn(`These were taken as placeholders and not as scores: ${codes}.`);
        return { codes };
      },
    },
    {
      name: "set-aside-conflicting-grades",
      description: "Set aside the year's rows of any student id that has two grades on one subject's test.",
      apply: () => setAsideConflictingGrades(scores, duplicateRanges),
    },
    {
      name: "settle-retests",
      description:
        options.retests === "highest"
          ? "Kept one score for each retest: the highest."
          : `Kept one score for each retest: the ${options.retests ?? "earliest"} by test date or, without dates, the highest.`,
      apply: () => setAsideRetests(scores, duplicateRanges, options.retests),
    },
  ];
}

function createRosterRules(roster: Table, duplicateRanges: DuplicateKeyRange[], log: IntakeLog): Rule[] {
  const apply: Rule["apply"] = () => {
    fillShares(roster);
    joinRepeatedLinks(roster, duplicateRanges);
    const scaled = scaleShares(roster);
    if (scaled > 0) {
      log.warn(
        `Shares added up to more than 1 for ${formatCountOf(scaled, "student record")}, and were scaled to 1.`,
      );
    }
    return { "student records scaled": scaled };
  };
  const description =
    "Kept one link for each student and teacher, and scaled shares that add up to more than 1.";
  return [{ name: "scale-shares", description, apply }];
}
