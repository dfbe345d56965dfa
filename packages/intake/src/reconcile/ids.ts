import { ChalklineError, USABLE } from "@chalkline/estimation/internal";
import type { BatchesByRole } from "../assemble/merge.ts";
import {
  buildTextCells,
  filterRowIndexes,
  getNumberAt,
  getTextAt,
  isText,
  type RecordBatch,
  selectRows,
} from "../assemble/record-batch.ts";
import { formatCountOf, formatTruncatedList } from "../diagnostics/file-error.ts";
import { isStoredBatch, listLabels, mapLabels, type ReconcileContext, updateBatches } from "./context.ts";

const LIST_SEPARATOR = /\s*[;|,&+/]\s*|\s+and\s+/;
const LINK_FIELDS = ["student_id", "year", "subject", "teacher_id", "class_id"];
const DISTRICT_PREFIX = /^[^:]*:/;

/** With `leadingZeros: "ignore"`, gives each id one spelling: the stored one, or else the longest. */
export function normaliseLeadingZeros(batches: BatchesByRole, context: ReconcileContext): void {
  const { leadingZeros, ids, studentIds } = context.options;
  if (leadingZeros !== "ignore") return;
  const stripZeros = (id: string): string => id.replace(/^0+(?=.)/, "");
  for (const field of ["student_id", "teacher_id", "school_id", "class_id", "district_id", "unit_id"]) {
    const isLocal = (field === "student_id" ? studentIds : ids) === "local";
    const spellings = new Map<string, string>();
    const all = [...batches.values()].flat();
    for (const isStored of [false, true]) {
      const labels = all
        .filter((batch) => isStoredBatch(batch, context) === isStored)
        .flatMap((batch) => listLabels(batch, field))
        .map((id) => (isStored && isLocal ? id.replace(DISTRICT_PREFIX, "") : id));
      for (const id of labels.sort((a, b) => a.length - b.length)) spellings.set(stripZeros(id), id);
    }
    updateBatches(batches, (batch) => mapLabels(batch, field, (id) => spellings.get(stripZeros(id)) ?? id));
  }
}

/** Finds cells that list several teachers. With `teacherLists: "split"` each gets a link, and an equal part of the share. */
export function splitTeacherLists(batches: BatchesByRole, context: ReconcileContext): void {
  const { teacherLists } = context.options;
  if (teacherLists === "keep") return;
  const scores = batches.get("scores") ?? [];
  const roster = batches.get("roster") ?? [];
  const isAdded = (batch: RecordBatch): boolean => !isStoredBatch(batch, context);
  const hasRoster = roster.some(isAdded);
  const added = (hasRoster ? roster : scores).filter(isAdded);
  const candidates = added.flatMap((batch) =>
    listLabels(batch, "teacher_id").filter((id) => /[^\w-]/.test(id)),
  );
  if (candidates.length === 0) return;
  const ids = new Set([...scores, ...roster].flatMap((batch) => listLabels(batch, "teacher_id")));
  const lists = new Map<string, string[]>();
  for (const id of new Set(candidates)) {
    const parts = parseIdList(id, ids);
    if (parts !== undefined) lists.set(id, parts);
  }
  if (lists.size === 0) return;
  if (teacherLists === null) {
    throw new ChalklineError(
      "INVALID_INPUT",
      `${formatCountOf(lists.size, "value")} of teacher_id may each list several teachers, as "T1; T2" does. ` +
        "Give each of them a share of the student (--teacher-lists split), or take each value as one id (--teacher-lists keep).",
    );
  }
  const links = added.map((batch) => expandLinks(hasRoster ? batch : selectLinks(batch), lists));
  batches.set("roster", [...roster.filter((batch) => !isAdded(batch)), ...links]);
  if (scores.length > 0)
    batches.set(
      "scores",
      scores.map((batch) => clearListCells(batch, lists)),
    );
  context.log.warn(
    `${formatCountOf(lists.size, "value")} of teacher_id named several teachers, who share those students equally.`,
  );
}

/** Names and course codes also hold commas, slashes and spaces, so there a part must look like an id in use. */
function parseIdList(id: string, ids: ReadonlySet<string>): string[] | undefined {
  const parts = id.split(LIST_SEPARATOR.test(id) ? LIST_SEPARATOR : " ").filter((part) => part !== "");
  if (parts.length < 2) return undefined;
  const isList =
    /[;|]/.test(id) ||
    parts.some((part) => ids.has(part)) ||
    (/[,&]/.test(id) && parts.every((part) => /\d/.test(part)));
  return isList ? [...new Set(parts)] : undefined;
}

function selectLinks(scores: RecordBatch): RecordBatch {
  const columns = new Map([...scores.columns].filter(([field]) => LINK_FIELDS.includes(field)));
  const isLink = (row: number): boolean =>
    scores.setAside[row] === USABLE && getTextAt(columns.get("teacher_id"), row) !== null;
  return selectRows({ ...scores, columns }, filterRowIndexes(scores.line.length, isLink));
}

function expandLinks(batch: RecordBatch, lists: ReadonlyMap<string, readonly string[]>): RecordBatch {
  const links: { row: number; teacher: string | null; teacherCount: number }[] = [];
  for (let row = 0; row < batch.line.length; row++) {
    const id = getTextAt(batch.columns.get("teacher_id"), row);
    const teachers = lists.get(id ?? "") ?? [id];
    for (const teacher of teachers) links.push({ row, teacher, teacherCount: teachers.length });
  }
  const expanded = selectRows(
    batch,
    links.map(({ row }) => row),
  );
  const shares = links.map(({ row, teacherCount }) => {
    const share = getNumberAt(batch.columns.get("share"), row);
    return (Number.isNaN(share) ? 1 : share) / teacherCount;
  });
  const names = batch.columns.get("teacher_name");
  const columns = new Map(expanded.columns)
    .set(
      "teacher_id",
      buildTextCells(links.length, (i) => links[i].teacher),
    )
    .set("share", { values: shares });
  if (names !== undefined)
    columns.set(
      "teacher_name",
      buildTextCells(links.length, (i) =>
        links[i].teacherCount > 1 ? null : getTextAt(names, links[i].row),
      ),
    );
  return { ...expanded, columns };
}

function clearListCells(batch: RecordBatch, lists: ReadonlyMap<string, unknown>): RecordBatch {
  const cells = batch.columns.get("teacher_id");
  if (cells === undefined || !isText(cells)) return batch;
  const labels = cells.labels.map((id) => (lists.has(id ?? "") ? null : id));
  return { ...batch, columns: new Map(batch.columns).set("teacher_id", { ...cells, labels }) };
}

/** With `ids: "local"`, a rated unit becomes `district:id`. With no `ids`, throws if a unit is in two districts. */
export function resolveRatedUnits(batches: BatchesByRole, { options }: ReconcileContext): void {
  const ratings = batches.get("ratings");
  if (ratings === undefined || options.ids === "statewide") return;
  const districts = new Map<string, string>();
  const ambiguous = new Set<string>();
  const qualified = ratings.map((batch) => {
    const cells = buildTextCells(batch.line.length, (row) => {
      const [unit, district] = ["unit_id", "district_id"].map((field) =>
        getTextAt(batch.columns.get(field), row),
      );
      if (unit === null || district === null) return unit;
      if (batch.setAside[row] === USABLE && districts.getOrInsert(unit, district) !== district)
        ambiguous.add(unit);
      return unit.startsWith(`${district}:`) ? unit : `${district}:${unit}`;
    });
    return { ...batch, columns: new Map(batch.columns).set("unit_id", cells) };
  });
  if (options.ids === "local") batches.set("ratings", qualified);
  else if (ambiguous.size > 0) {
    throw new ChalklineError(
      "INVALID_INPUT",
      `The ratings have ${formatCountOf(ambiguous.size, "unit code")} (${formatTruncatedList([...ambiguous].sort())}) in more than one district. ` +
        "If a code means one unit everywhere, say statewide (--ids statewide). If each district issues its own, say local (--ids local).",
    );
  }
}
