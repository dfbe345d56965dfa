import { listTermColumns, type Term } from "../../regression/index.ts";
import {
  countCodes,
  buildCovariateTerms,
  computeDenseCodes,
  gather,
  gatherCodes,
} from "../../sample/index.ts";
import { computeMean, computeVariance } from "../../statistics/index.ts";
import { estimateProportion } from "../common/clustered.ts";
import { buildStatistic } from "../common/inference.ts";
import { findIndexes } from "../common/indexes.ts";
import { isKnown, type Rating } from "../common/ratings.ts";
import { deduplicateRows, type Classrooms } from "./classrooms.ts";
import type { Description } from "./schema.ts";

/** Students who lack a prior score or a teacher are not a random few, and this shows how they differ. */
export function describeStudents({ sample, rows }: Classrooms): Description[] {
  const { panel, scale, subject, subjectCode } = sample;
  const { grade, length } = panel.scores;
  const studied = deduplicateRows(rows);
  const studiedGrades = gatherCodes(grade, studied);
  const grades = [...gatherCodes(studiedGrades, computeDenseCodes([studiedGrades]).first)];
  const scored = findIndexes(
    length,
    (row) =>
      panel.scores.subject[row] === subjectCode && isKnown(scale.z[row]) && grades.includes(grade[row]),
  );
  const buildTerms = (members: Int32Array): Term[] => [
    { name: `${subject} score`, values: gather(scale.z, members) },
    ...buildCovariateTerms(sample, members).filter((term) => "codes" in term),
  ];
  return [
    ...describeTerms("all-students", buildTerms(scored)),
    ...describeTerms("sample-students", buildTerms(studied)),
  ];
}

export function describeTeachers(ratings: readonly Rating[], credentials: readonly Term[]): Description[] {
  const effect = {
    name: `${ratings[0].subject} effect`,
    values: Float64Array.from(ratings, ({ value }) => value),
  };
  return ratings.length > 1
    ? describeTerms("teachers", [effect, ...credentials.filter((term) => "codes" in term)])
    : [];
}

function describeTerms(group: Description["group"], groupTerms: readonly Term[]): Description[] {
  return groupTerms.flatMap((term): Description[] => {
    if ("values" in term) {
      const [sd, { length }] = [Math.sqrt(computeVariance(term.values)), term.values];
      return [
        {
          group,
          term: term.name,
          mean: buildStatistic(computeMean(term.values), sd / Math.sqrt(length), length),
          sd,
        },
      ];
    }
    const counts = countCodes(term.codes, term.levels.length);
    return listTermColumns(term).map((name, level) => {
      const share = estimateProportion(counts[level], term.codes.length);
      return {
        group,
        term: name,
        mean: share,
        sd: Math.sqrt((share.value * (1 - share.value) * share.count) / (share.count - 1)),
      };
    });
  });
}
