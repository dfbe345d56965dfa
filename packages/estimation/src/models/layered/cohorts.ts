import { gatherCodes } from "../../arrays/gather.ts";
import { computeDenseCodes, sortIntoGroups } from "../../arrays/grouping.ts";
import { IntVector } from "../../linalg/lists.ts";
import type { MembershipTerm, MultivariateDesign } from "../../mixed/index.ts";
import { MISSING, USABLE, type Panel } from "../../panel/index.ts";
import type { LayeredSettings } from "./settings.ts";

const INITIAL_PERSISTENCE = 0.7;

/** The scores and teacher links of the students who share one value of year − grade. */
export interface Cohort {
  /** Score rows, in order. */
  readonly rows: Int32Array;
  /** Rows of the roster, or of the score table where there is no roster, in order. */
  readonly links: Int32Array;
  /** For each link, the student's first score that the teacher can affect: that year's, or else a later one. */
  readonly firstAffectedRows: Int32Array;
  /** Year − grade. */
  readonly offset: number;
}

export interface CohortDesign extends MultivariateDesign {
  /** The index into the cohort's `links` of each level's first membership, and of each term's. */
  readonly levelLinks: Int32Array;
  readonly termLinks: Int32Array;
}

/** The columns that links index. */
export function getLinkTable({ scores, roster }: Panel): Pick<
  NonNullable<Panel["roster"]>,
  "student" | "year" | "subject" | "teacher" | "setAside"
> & {
  readonly share?: Float64Array;
} {
  return roster ?? { ...scores, teacher: scores.teacher ?? new Int32Array() };
}

/** @param isUsed Marks the score rows to fit. A link counts if the student has such a score in its subject, then or later. */
export function collectCohorts(panel: Panel, isUsed: Uint8Array): Cohort[] {
  const { student, year, grade, subject, setAside, length } = panel.scores;
  const table = getLinkTable(panel);
  const lists = new Map<number, [rows: IntVector, links: IntVector, firstAffectedRows: IntVector]>();
  const getLists = (offset: number): [IntVector, IntVector, IntVector] =>
    lists.getOrInsertComputed(offset, () => [new IntVector(), new IntVector(), new IntVector()]);
  for (let row = 0; row < length; row++) if (isUsed[row]) getLists(year[row] - grade[row])[0].push(row);

  for (let link = 0, first = 0; link < table.teacher.length; link++) {
    if (table.setAside[link] !== USABLE || table.teacher[link] === MISSING) continue;
    while (first < length && student[first] < table.student[link]) first++;
    // A roster has no grades, so the cohort is that of the student's first row from the link's year on, scored or not.
    let offset = NaN;
    for (let row = first; row < length && student[row] === table.student[link]; row++) {
      if (year[row] < table.year[link] || subject[row] !== table.subject[link] || setAside[row] !== USABLE)
        continue;
      if (Number.isNaN(offset)) offset = year[row] - grade[row];
      if (!isUsed[row] || year[row] - grade[row] !== offset) continue;
      const [, links, firstAffectedRows] = getLists(offset);
      links.push(link);
      firstAffectedRows.push(row);
      break;
    }
  }
  return [...lists]
    .sort(([a], [b]) => a - b)
    .map(([offset, vectors]) => {
      const [rows, links, firstAffectedRows] = vectors.map(({ items, length: count }) =>
        items.subarray(0, count),
      );
      return { offset, rows, links, firstAffectedRows };
    });
}

/** Outcomes are the cohort's tests, terms its subjects and years, and loading i the persistence after i years. */
export function buildCohortDesign(
  panel: Panel,
  standardised: Float64Array,
  { rows, links }: Cohort,
  { persistence }: LayeredSettings,
): CohortDesign {
  const { scores } = panel;
  const table = getLinkTable(panel);
  const tests = computeDenseCodes([gatherCodes(scores.subject, rows), gatherCodes(scores.year, rows)]);
  const outcomeCount = tests.first.length;
  const students = gatherCodes(scores.student, rows);
  const { starts: recordStarts } = sortIntoGroups([students]);
  const recordCount = recordStarts.length - 1;
  const outcomes = new Float64Array(recordCount * outcomeCount).fill(NaN);
  const starts = new Int32Array(recordCount + 1);
  for (let record = 0, i = 0; record < recordCount; record++) {
    for (let j = recordStarts[record]; j < recordStarts[record + 1]; j++)
      outcomes[record * outcomeCount + tests.codes[j]] = standardised[rows[j]];
    while (i < links.length && table.student[links[i]] === students[recordStarts[record]]) i++;
    starts[record + 1] = i;
  }

  const termCodes = computeDenseCodes([gatherCodes(table.subject, links), gatherCodes(table.year, links)]);
  const levels = computeDenseCodes([termCodes.codes, gatherCodes(table.teacher, links)]);
  const terms = Array.from(termCodes.first, (i): MembershipTerm =>
    Array.from(tests.first).flatMap((j, outcome) => {
      const lag = scores.year[rows[j]] - table.year[links[i]];
      return scores.subject[rows[j]] === table.subject[links[i]] && lag >= 0
        ? [{ outcome, loading: lag }]
        : [];
    }),
  );
  const maxLag = Math.max(0, ...terms.flat().map(({ loading }) => loading));
  const lags = Array.from({ length: maxLag }, (_, i) => i + 1);
  const isEstimated = persistence === "estimate";
  return {
    outcomeCount,
    outcomes,
    terms,
    levelTerms: gatherCodes(termCodes.codes, levels.first),
    memberships: {
      starts,
      levels: levels.codes,
      weights: Float64Array.from(links, (link) => table.share?.[link] ?? 1),
    },
    loadings: [1, ...lags.map(() => (isEstimated ? INITIAL_PERSISTENCE : persistence))],
    freeLoadings: isEstimated ? lags : [],
    levelLinks: levels.first,
    termLinks: termCodes.first,
  };
}
