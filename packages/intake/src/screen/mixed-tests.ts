import { ChalklineError, MISSING, USABLE } from "@chalkline/estimation/internal";
import { getColumn, getLabels } from "../assemble/table.ts";
import { getTermOfDate } from "../cells/terms.ts";
import { formatCountOf, formatTruncatedList } from "../diagnostics/file-error.ts";
import type { ReadOptions } from "../options/read-options.ts";
import { isPlaceholderCandidate } from "../rules/placeholders.ts";
import { listUsableRows } from "../rules/repeats.ts";
import { countDistinct, countUsableRowsByTest, describeTest, type IndexedScores } from "./score-table.ts";

/** Past this part of a test's students, second scores are more likely another test than retests. */
const MAX_RETESTS = { share: 0.2, students: 10 };
/** Past this part of a test's scores, a second term is not just a few make-up tests. */
const MAX_OTHER_TERMS = { share: 0.1, rows: 10 };

/** Throws if the rule for retests would choose between different tests. The message names the option that selects one. */
export function rejectMixedTests(scores: IndexedScores, options: ReadOptions): void {
  const hasTerm = options.term !== null || options.priorTerm !== null;
  const retests = options.retests === null ? findCommonRetests(scores, options) : undefined;
  if (retests !== undefined) {
    const { students, test, total } = retests;
    const finding = `${students.length.toLocaleString("en-US")} of ${formatCountOf(total, "student")} have several scores in ${describeTest(scores, test)}`;
    const isVaried = (codes: ArrayLike<number> | undefined): boolean =>
      2 * students.filter((rows) => countDistinct(codes, rows) > 1).length > students.length;
    const terms = buildTermColumn(scores);
    const names = scores.table.columns.get("test_name");
    const nameLabels = getLabels(scores.table, "test_name");
    const termRemedy =
      !hasTerm &&
      isVaried(terms.codes) &&
      describeTermRemedy(formatCounts(terms.codes, terms.labels, scores));
    const nameRemedy =
      names !== undefined &&
      isVaried(names) &&
      `The tests are ${formatCounts(names, nameLabels, scores)}. Give each one whose scores count (--test-name).`;
    const remedies = [termRemedy, nameRemedy].filter((remedy) => remedy !== false);
    if (remedies.length === 0)
      remedies.push(
        "If they are different tests, such as benchmarks, tell them apart with a term, test_date or test_name column.",
      );
    throw new ChalklineError(
      "INVALID_INPUT",
      `${finding}. ${remedies.join(" ")} If they are attempts at one test, say which counts (--retests earliest, latest or highest).`,
    );
  }
  if (!hasTerm && options.retests === null) rejectMixedTerms(scores);
}

function describeTermRemedy(counts: string): string {
  return `The terms are ${counts}. Give the term whose scores count, such as --term spring. For growth from fall to spring, add --prior-term fall.`;
}

interface CommonRetests {
  readonly test: number;
  /** The rows of each student who has several scores. */
  readonly students: number[][];
  readonly total: number;
}

function findCommonRetests(
  scores: IndexedScores,
  { placeholderScores }: ReadOptions,
): CommonRetests | undefined {
  const { table, score, tests, duplicateRanges } = scores;
  if (duplicateRanges.length <= MAX_RETESTS.students) return undefined;
  const date = table.columns.get("test_date");
  const totals = countUsableRowsByTest(scores);
  const byTest = new Map<number, number[][]>();
  const isScored = (row: number): boolean =>
    !Number.isNaN(score[row]) &&
    !isPlaceholderCandidate(score[row]) &&
    !placeholderScores.includes(score[row]);
  for (const range of duplicateRanges) {
    const usable = listUsableRows(table, range);
    if (usable.length < 2 || usable.some((row) => tests[row] !== tests[usable[0]])) continue;
    totals[tests[usable[0]]] -= usable.length - 1;
    const rows = usable.filter(isScored);
    if (rows.some((row) => score[row] !== score[rows[0]]))
      byTest.getOrInsertComputed(tests[rows[0]], () => []).push(rows);
  }
  const hasOccasion = (row: number): boolean =>
    [date, table.columns.get("term"), table.columns.get("test_name")].some(
      (codes) => (codes?.[row] ?? MISSING) !== MISSING,
    );
  // `rejectOverlappingFiles` names the cause where two files disagree and nothing tells their tests apart.
  const isFileOverlap = (rows: number[]): boolean =>
    countDistinct(table.file, rows) > 1 && !rows.some(hasOccasion);
  return [...byTest]
    .map(([test, students]) => ({ test, students, total: totals[test] }))
    .filter(
      ({ students, total }) => students.length > Math.max(MAX_RETESTS.students, MAX_RETESTS.share * total),
    )
    .filter(({ students }) => !students.every(isFileOverlap))
    .sort((a, b) => b.students.length - a.students.length)
    .at(0);
}

/** Students who each have one score, but in different named terms, would be compared at different points of the year. */
function rejectMixedTerms(scores: IndexedScores): void {
  const { table, tests } = scores;
  const term = table.columns.get("term");
  const labels = getLabels(table, "term");
  if (term === undefined || labels.length < 2) return;
  const counts = new Map<number, Map<number, number>>();
  const subject = getColumn(table, "subject");
  for (let row = 0; row < tests.length; row++) {
    if (table.setAside[row] !== USABLE || term[row] === MISSING) continue;
    const byTerm = counts.getOrInsertComputed(subject[row], () => new Map<number, number>());
    byTerm.set(term[row], (byTerm.get(term[row]) ?? 0) + 1);
  }
  for (const [code, byTerm] of counts) {
    const [largest, ...others] = [...byTerm.values()].sort((a, b) => b - a);
    const otherRows = others.reduce((total, rows) => total + rows, 0);
    if (otherRows <= Math.max(MAX_OTHER_TERMS.rows, MAX_OTHER_TERMS.share * (largest + otherRows))) continue;
    throw new ChalklineError(
      "INVALID_INPUT",
      `The ${getLabels(table, "subject")[code]} scores are from several terms. ${describeTermRemedy(formatCounts(term, labels, scores))} If every term has the same test, give --term all.`,
    );
  }
}

/** Each row's named term, or else the term of its date. */
function buildTermColumn({ table }: IndexedScores): { codes: Int32Array; labels: string[] } {
  const [term, date] = ["term", "test_date"].map((field) => table.columns.get(field));
  const [termLabels, dateLabels] = [
    getLabels(table, "term"),
    getLabels(table, "test_date").map(getTermOfDate),
  ];
  const labels = [...new Set([...termLabels, ...dateLabels])];
  const dateCodes = dateLabels.map((label) => labels.indexOf(label));
  const codes = Int32Array.from({ length: table.length }, (_, row) =>
    term !== undefined && term[row] !== MISSING ? term[row] : (dateCodes[date?.[row] ?? MISSING] ?? MISSING),
  );
  return { codes, labels };
}

function formatCounts(codes: ArrayLike<number>, labels: readonly string[], { table }: IndexedScores): string {
  const counts = new Int32Array(labels.length);
  for (let row = 0; row < codes.length; row++)
    if (codes[row] !== MISSING && table.setAside[row] === USABLE) counts[codes[row]]++;
  return formatTruncatedList(
    labels.flatMap((label, code) =>
      counts[code] > 0 ? `${label} (${formatCountOf(counts[code], "row")})` : [],
    ),
  );
}
