import { ChalklineError, getPriorTermSubject, sum, USABLE } from "@chalkline/estimation/internal";
import type { BatchesByRole } from "../assemble/merge.ts";
import { getReasonCode, type Reason, tallyReasons } from "../assemble/reasons.ts";
import { buildTextCells, getTextAt, isText, type RecordBatch } from "../assemble/record-batch.ts";
import { getTermOfDate, parseTerm } from "../cells/terms.ts";
import { formatTruncatedList } from "../diagnostics/file-error.ts";
import { isStoredBatch, listLabels, mapLabels, type ReconcileContext } from "./context.ts";

/** The value of the option `term` which says that terms are not different tests. */
const ALL_TERMS = "all";

/** Applies the options `testNames`, `term` and `priorTerm` to the scores. */
export function selectTests(batches: BatchesByRole, context: ReconcileContext): void {
  const { testNames, priorTerm } = context.options;
  const term = context.options.term === null ? priorTerm && "spring" : parseTerm(context.options.term);
  let scores = batches.get("scores");
  if (scores === undefined) return;
  if (priorTerm !== null && (term === priorTerm || term === "fall" || term === ALL_TERMS))
    throw new ChalklineError(
      "INVALID_SETTINGS",
      `--prior-term ${priorTerm} must come before --term ${term}.`,
    );
  if (testNames.length > 0) {
    const selection = {
      values: testNames.map((name) => name.toLowerCase()),
      createLookup: createTestNameLookup,
    };
    scores = keepRows(scores, { ...selection, noun: "test", flag: "--test-name" }, context);
  }
  if (term !== null && term !== ALL_TERMS) {
    const selection = {
      values: priorTerm === null ? [term] : [priorTerm, term],
      createLookup: createTermLookup,
    };
    scores = keepRows(scores, { ...selection, noun: "term", flag: "--term" }, context);
  }
  batches.set(
    "scores",
    priorTerm === null ? scores : scores.map((batch) => renamePriorTermRows(batch, priorTerm)),
  );
}

type RowLookup = (row: number) => string | null;

function createTestNameLookup(batch: RecordBatch): RowLookup {
  const names = mapLabels(batch, "test_name", (name) => name.toLowerCase()).columns.get("test_name");
  return (row) => getTextAt(names, row);
}

/** A row's term is in its term column, or else follows from its date. */
function createTermLookup(batch: RecordBatch): RowLookup {
  const terms = batch.columns.get("term");
  const dateTerms = mapLabels(batch, "test_date", getTermOfDate).columns.get("test_date");
  return (row) => getTextAt(terms, row) ?? getTextAt(dateTerms, row);
}

interface Selection {
  readonly noun: "term" | "test";
  readonly flag: string;
  readonly values: readonly string[];
  readonly createLookup: (batch: RecordBatch) => RowLookup;
}

/** A row with no value is kept, unless its file has rows of other terms or tests. */
function keepRows(
  batches: readonly RecordBatch[],
  { noun, flag, values, createLookup }: Selection,
  context: ReconcileContext,
): RecordBatch[] {
  const reason: Reason = `another ${noun}`;
  const found = new Set<string>();
  const mixedFiles = new Set<RecordBatch["file"]>();
  const lookups = batches.map(createLookup);
  batches.forEach(({ line, file }, i) => {
    for (let row = 0; row < line.length; row++) {
      const value = lookups[i](row);
      if (value === null) continue;
      found.add(value);
      if (!values.includes(value) && !isStoredBatch(batches[i], context)) mixedFiles.add(file);
    }
  });
  const absent = values.find((value) => !found.has(value));
  if (absent !== undefined && (found.size > 0 || values.length > 1)) {
    const list = formatTruncatedList([...found].sort()) || "none";
    throw new ChalklineError(
      "INVALID_INPUT",
      `No score has the ${noun} "${absent}". The files have: ${list}. Give one of them (${flag}).`,
    );
  }
  if (found.size === 0) context.log.warn(`No score names its ${noun}, so ${flag} selects every row.`);
  const code = getReasonCode(reason);
  const selected = batches.map((batch, i) => {
    const isExcluded = (row: number): boolean => {
      const value = lookups[i](row);
      return value === null ? mixedFiles.has(batch.file) : !values.includes(value);
    };
    return {
      ...batch,
      setAside: batch.setAside.map((status, row) => (status === USABLE && isExcluded(row) ? code : status)),
    };
  });
  const [rowsIn, rowsOut] = [batches, selected].map((list) =>
    sum(list.map(({ setAside }) => tallyReasons(setAside)[USABLE])),
  );
  context.log.record({
    name: `select-${noun}`,
    description: `Kept the scores whose ${noun} is ${values.join(" or ")}.`,
    rowsIn,
    rowsOut,
    excluded: [{ reason, rows: rowsIn - rowsOut }],
  });
  return selected;
}

/** A prior term's scores are a subject of their own, so that they are standardised apart and are no retests. */
function renamePriorTermRows(batch: RecordBatch, priorTerm: string): RecordBatch {
  const subjects = batch.columns.get("subject");
  if (subjects === undefined || !isText(subjects)) return batch;
  const renamed = new Map(
    listLabels(batch, "subject").map((label) => [label, getPriorTermSubject(label, priorTerm)]),
  );
  const getTerm = createTermLookup(batch);
  const cells = buildTextCells(batch.line.length, (row) => {
    const subject = getTextAt(subjects, row) as string;
    return getTerm(row) === priorTerm ? (renamed.get(subject) ?? null) : subject;
  });
  return { ...batch, columns: new Map(batch.columns).set("subject", cells) };
}
