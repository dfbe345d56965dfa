import { ChalklineError, type Panel, sum, USABLE } from "@chalkline/estimation/internal";
import { tallyReasons } from "../assemble/reasons.ts";
import { getLabels, type Tables } from "../assemble/table.ts";
import type { IntakeLog } from "../diagnostics/intake-log.ts";
import type { ReadOptions } from "../options/read-options.ts";
import { rejectAmbiguousCodes, rejectAmbiguousStudents } from "./ambiguity.ts";
import { qualifyLocalIds } from "./local-ids.ts";

export interface DistrictContext {
  readonly options: ReadOptions;
  readonly files: readonly string[];
  /** SGP's codes are statewide unless their names disagree. */
  readonly isSgp: boolean;
  readonly previousPanel?: Panel;
}

/** Makes sure that each id stands for one school, teacher or student, however many districts there are. */
export function resolveDistrictIds(inputTables: Tables, context: DistrictContext, log: IntakeLog): Tables {
  const { options, files, isSgp, previousPanel } = context;
  const districts = getLabels(
    [...inputTables.values()].find(({ labels }) => labels.has("district_id")),
    "district_id",
  );
  const anyLocal = options.ids === "local" || options.studentIds === "local";
  if (anyLocal && districts.length === 0) {
    throw new ChalklineError("INVALID_INPUT", "Ids are said to be local, but no file has a district_id.");
  }
  if (districts.length === 0) return inputTables;

  const rowsIn = countUsableRows(inputTables);
  // Students come first, since a link is placed in a district through its student.
  let tables =
    options.studentIds === "local"
      ? qualifyLocalIds(inputTables, ["student_id"], districts, files)
      : inputTables;
  if (districts.length > 1 && options.ids === null) rejectAmbiguousCodes(tables, isSgp, previousPanel);
  if (districts.length > 1 && options.studentIds === null) rejectAmbiguousStudents(tables);
  if (options.ids === "local")
    tables = qualifyLocalIds(tables, ["school_id", "teacher_id"], districts, files);
  for (const [role, { columns }] of tables) if (role !== "scores") columns.delete("district_id");

  const rowsOut = countUsableRows(tables);
  log.record({
    name: "settle-districts",
    description: anyLocal
      ? "Kept each district's ids apart, as district:id."
      : "Took each id to mean the same in every district.",
    rowsIn,
    rowsOut,
    excluded: [{ reason: "incomplete row", rows: rowsIn - rowsOut }],
    details: {
      districts: districts.length,
      "school and teacher ids": options.ids ?? "statewide",
      "student ids": options.studentIds ?? "statewide",
    },
  });
  return tables;
}

function countUsableRows(tables: Tables): number {
  return sum([...tables.values()].map(({ setAside }) => tallyReasons(setAside)[USABLE]));
}
