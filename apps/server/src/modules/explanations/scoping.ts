import { MIN_GROUP_SIZE } from "@chalkline/reports/suppression";
import type { NamedExplanation, ScopedExplanation, Subtotal } from "./messages.ts";

type Counted = NamedExplanation["counted"];

const collectStudents = (rows: Counted): Set<number> => new Set(rows.map(({ student }) => student));

function computeSubtotal(rows: Counted): Subtotal | null {
  if (rows.length === 0) return null;
  const contribution = rows.reduce((sum, row) => sum + row.contribution, 0);
  return { students: collectStudents(rows).size, contribution };
}

/** The hidden rows, with as many of the others as it takes for them to be those of `SMALLEST_GROUP` students. */
function padToMinimumGroupSize(hidden: Counted, rows: Counted): Counted {
  const students = collectStudents(hidden);
  if (students.size === 0 || students.size >= MIN_GROUP_SIZE) return hidden;
  for (const { student } of rows) if (students.size < MIN_GROUP_SIZE) students.add(student);
  return rows.filter(({ student }) => students.has(student));
}

/** Each part is padded separately first, since its growth may be shown elsewhere, as one year's estimate. */
function selectRowsToMerge(counted: Counted, isInScope: (schoolId: string | null) => boolean): Counted {
  const outOfScope = counted.filter(({ schoolId }) => !isInScope(schoolId));
  const byPart = [...new Set(outOfScope.map(({ part }) => part))].flatMap((part) => {
    const filterByPart = (rows: Counted): Counted => rows.filter((row) => row.part === part);
    return padToMinimumGroupSize(filterByPart(outOfScope), filterByPart(counted));
  });
  return padToMinimumGroupSize(byPart, counted);
}

/** If one year's result would give a small group away, so would the other merged years', by subtraction. */
function filterSafeSteps(steps: NamedExplanation["steps"], merged: Counted): NamedExplanation["steps"] {
  const years = [...new Set(merged.map(({ actual }) => actual.year))];
  const isSmall = (year: number): boolean =>
    collectStudents(merged.filter(({ actual }) => actual.year === year)).size < MIN_GROUP_SIZE;
  return years.some(isSmall) ? steps.filter(({ year }) => year === null || !years.includes(year)) : steps;
}

/** Keeps what a viewer may see. A part that holds a merged row goes too: less its other rows, it would show it. */
export function scopeExplanation(
  { counted, leftOut, parts, steps, yearWeights }: NamedExplanation,
  isInScope: (schoolId: string | null) => boolean,
): ScopedExplanation {
  const merged = new Set(selectRowsToMerge(counted, isInScope));
  const mergedParts = new Set([...merged].map(({ part }) => part));
  const ownLeftOut = leftOut.filter(({ schoolId }) => isInScope(schoolId));
  return {
    steps: filterSafeSteps(steps, [...merged]),
    yearWeights,
    counted: counted.filter((row) => !merged.has(row)),
    otherStudents: computeSubtotal([...merged]),
    leftOut: ownLeftOut,
    otherLeftOut: leftOut.length - ownLeftOut.length,
    parts: parts.filter((_, part) => !mergedParts.has(part)),
    otherParts: computeSubtotal(counted.filter(({ part }) => mergedParts.has(part))),
  };
}
