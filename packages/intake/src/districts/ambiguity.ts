import { ChalklineError, MISSING, type Panel, USABLE } from "@chalkline/estimation/internal";
import { getNamesById } from "../assemble/names.ts";
import { filterRowIndexes } from "../assemble/record-batch.ts";
import { forEachDuplicateKeyRange, getLabels, SORT_KEYS, type Tables } from "../assemble/table.ts";
import { normaliseIdentifier } from "../cells/cell.ts";
import { formatCountOf, formatTruncatedList } from "../diagnostics/file-error.ts";
import { computeDistrictByCode, type IdColumn, getIdColumns, MULTIPLE_DISTRICTS } from "./row-districts.ts";

/** Throws if a school or teacher code may identify different units in different districts. */
export function rejectAmbiguousCodes(tables: Tables, isSgp: boolean, previousPanel?: Panel): void {
  const findings = (["school", "teacher"] as const).flatMap((unit) => {
    const columns = getIdColumns(tables, `${unit}_id`);
    const ids = getLabels(columns[0]?.table, `${unit}_id`);
    const districtByCode = computeDistrictByCode(columns, ids.length);
    const shared = filterRowIndexes(ids.length, (code) => districtByCode[code] === MULTIPLE_DISTRICTS);
    const ambiguous =
      isSgp && shared.length > 0
        ? findCodesWithConflictingNames(columns, unit, districtByCode, previousPanel)
        : shared;
    const list = formatTruncatedList(ambiguous.map((code) => ids[code]));
    return ambiguous.length === 0 ? [] : `${formatCountOf(ambiguous.length, `${unit} code`)} (${list})`;
  });
  if (findings.length === 0) return;
  throw new ChalklineError(
    "INVALID_INPUT",
    `Found ${findings.join(" and ")} in more than one district${isSgp ? ", under different names" : ""}. ` +
      "Are ids statewide or local? If a code means one school or teacher everywhere, say statewide " +
      "(--ids statewide). If each district issues its own, say local (--ids local), which keeps them apart.",
  );
}

/** Codes for which two districts have no name in common. */
function findCodesWithConflictingNames(
  columns: readonly IdColumn[],
  unit: "school" | "teacher",
  districtByCode: Int32Array,
  previousPanel?: Panel,
): number[] {
  const known = getNamesById(previousPanel, unit);
  const names = new Map<number, Map<number, Set<string>>>();
  for (const { table, codes, districts } of columns) {
    const ids = getLabels(table, `${unit}_id`);
    const name = table.columns.get(`${unit}_name`);
    const labels = getLabels(table, `${unit}_name`);
    for (let row = 0; districts !== undefined && row < codes.length; row++) {
      if (districtByCode[codes[row]] !== MULTIPLE_DISTRICTS || districts[row] === MISSING) continue;
      const isEarlier = table.file[row] < (previousPanel?.files.length ?? 0);
      const label = isEarlier ? known.get(ids[codes[row]]) : labels[name?.[row] ?? MISSING];
      if (label == null) continue;
      const byDistrict = names.getOrInsertComputed(codes[row], () => new Map<number, Set<string>>());
      byDistrict.getOrInsertComputed(districts[row], () => new Set()).add(label);
    }
  }
  const hasConflict = (byDistrict: Map<number, Set<string>>): boolean => {
    const [first, ...others] = [...byDistrict]
      .sort(([a], [b]) => a - b)
      .map(([, set]) => new Set([...set].map(normaliseIdentifier)));
    return others.some((set) => ![...set].some((name) => first.has(name)));
  };
  return [...names]
    .flatMap(([code, byDistrict]) => (hasConflict(byDistrict) ? code : []))
    .sort((a, b) => a - b);
}

/** A few students do move and sit a test twice. More than this, and the districts must be reusing ids. */
const MAX_TRANSFERS = { share: 0.05, count: 20 };

export function rejectAmbiguousStudents(tables: Tables): void {
  const scores = tables.get("scores");
  const district = scores?.columns.get("district_id");
  if (scores === undefined || district === undefined) return;
  let duplicateCount = 0;
  forEachDuplicateKeyRange(scores, SORT_KEYS.scores, (start, end) => {
    const usable = district
      .subarray(start, end)
      .filter((code, i) => code !== MISSING && scores.setAside[start + i] === USABLE);
    if (usable.some((code) => code !== usable[0])) duplicateCount += usable.length;
  });
  if (duplicateCount <= Math.max(MAX_TRANSFERS.count, MAX_TRANSFERS.share * scores.length)) return;
  throw new ChalklineError(
    "INVALID_INPUT",
    `${formatCountOf(duplicateCount, "score")} belong to student ids that took one test in two districts in the same year. ` +
      "Are student ids statewide or local? Say which (--student-ids statewide or --student-ids local).",
  );
}
