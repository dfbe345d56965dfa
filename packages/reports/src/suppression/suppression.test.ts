import * as fc from "fast-check";
import { expect, it } from "vitest";
import { selectSuppressedCells } from "./index.ts";

const MIN_STUDENTS = 10;
const DIMENSIONS = { all: ["all"], grade: ["4", "5"], frl: ["no", "yes"], ethnicity: ["a", "b", "c"] };
/** Every combination of a grade, a lunch status and an ethnicity. */
const KINDS = DIMENSIONS.grade.flatMap((grade) =>
  DIMENSIONS.frl.flatMap((frl) =>
    DIMENSIONS.ethnicity.map((ethnicity) => ({ all: "all", grade, frl, ethnicity })),
  ),
);

const schools = fc.array(
  fc.record({
    district: fc.constantFrom("D1", "D2", "D3"),
    counts: fc.array(fc.constantFrom(0, 1, 2, 4, 9, 15, 40), {
      minLength: KINDS.length,
      maxLength: KINDS.length,
    }),
  }),
  { minLength: 2, maxLength: 7 },
);

/** Each cell has its indicator over the finest groups of students, of which every published sum is a combination. */
function buildTable(input: { district: string; counts: number[] }[]) {
  const groups = input.flatMap(({ district, counts }, i) =>
    KINDS.map((kind, k) => ({ ...kind, school: `S${i}`, district, count: counts[k] })).filter(
      ({ count }) => count > 0,
    ),
  );
  const cells = (["school", "district"] as const).flatMap((unitKind) =>
    [...Map.groupBy(groups, (each) => each[unitKind])].flatMap(([unitId, own]) =>
      (["all", "grade", "frl", "ethnicity"] as const).flatMap((dimension) =>
        Array.from(
          Map.groupBy(own, (each) => each[dimension]),
          ([group, members]) => ({
            unitKind,
            unitId,
            parentId: unitKind === "school" ? own[0].district : undefined,
            dimension,
            group,
            students: members.reduce((total, { count }) => total + count, 0),
            indicator: groups.map((each) => Number(members.includes(each))),
          }),
        ),
      ),
    ),
  );
  const stateTotals = DIMENSIONS.grade.map((grade) => groups.map((each) => Number(each.grade === grade)));
  return { cells, stateTotals };
}

/** Returns a test of whether a vector is a linear combination of `vectors`, by Gram-Schmidt. */
function createSpanTest(vectors: readonly number[][]) {
  const basis: number[][] = [];
  const dot = (a: number[], b: number[]) => a.reduce((total, value, i) => total + value * b[i], 0);
  const removeSpan = (vector: number[]) =>
    basis.reduce((rest, axis) => {
      const factor = dot(rest, axis) / dot(axis, axis);
      return rest.map((value, i) => value - factor * axis[i]);
    }, vector);
  const isZero = (vector: number[]) => dot(vector, vector) < 1e-12;
  for (const vector of vectors) if (!isZero(removeSpan(vector))) basis.push(removeSpan(vector));
  return (vector: number[]) => isZero(removeSpan(vector));
}

it("leaves no small cell that any sum or difference of published cells recovers", async () => {
  let recoverableWithoutComplements = 0;
  await fc.assert(
    fc.property(schools, (input) => {
      const { cells, stateTotals } = buildTable(input);
      const suppressed = selectSuppressedCells(cells, MIN_STUDENTS);
      const small = cells.filter(({ students }) => students < MIN_STUDENTS);
      const countRecoverable = (published: typeof cells) => {
        const isRecoverable = createSpanTest([
          ...stateTotals,
          ...published.map(({ indicator }) => indicator),
        ]);
        return small.filter(({ indicator }) => isRecoverable(indicator)).length;
      };
      expect(countRecoverable(cells.filter((cell) => !suppressed.has(cell)))).toBe(0);
      recoverableWithoutComplements += countRecoverable(cells.filter((cell) => !small.includes(cell)));
    }),
    { seed: 1, numRuns: 150 },
  );
  expect(recoverableWithoutComplements).toBeGreaterThan(100);
});

it("suppresses nothing where every cell meets the minimum", () => {
  const { cells } = buildTable(
    ["D1", "D1", "D2"].map((district) => ({ district, counts: KINDS.map(() => 5) })),
  );
  expect(selectSuppressedCells(cells).size).toBe(0);
});

it("protects the students whom a district counts and none of its schools does", () => {
  const createCell = (unitKind: string, unitId: string, students: number, parentId?: string) => ({
    unitKind,
    unitId,
    parentId,
    dimension: "frl",
    group: "yes",
    students,
  });
  const cells = [
    createCell("district", "D", 83),
    createCell("school", "A", 30, "D"),
    createCell("school", "B", 50, "D"),
  ];
  expect([...selectSuppressedCells(cells)]).toEqual([cells[1]]);
});

function listSuppressedSizes(sizes: number[]) {
  const unit = { unitKind: "school", unitId: "S" };
  const total = {
    ...unit,
    dimension: "all",
    group: "all",
    students: sizes.reduce((sum, size) => sum + size),
  };
  const groups = sizes.map((students, index) => ({
    ...unit,
    dimension: "ethnicity",
    group: `${index}`,
    students,
  }));
  const suppressed = selectSuppressedCells([...groups, total]);
  return groups
    .filter((group) => suppressed.has(group))
    .map(({ students }) => students)
    .sort((a, b) => a - b);
}

it.each([
  { sizes: [40, 10, 25], hidden: [] },
  { sizes: [40, 9, 25], hidden: [9, 25] },
  { sizes: [40, 6, 5, 25], hidden: [5, 6] },
  { sizes: [40, 3, 4, 25], hidden: [3, 4, 25] },
  { sizes: [57, 3], hidden: [3, 57] },
  { sizes: [8], hidden: [8] },
])("of one school's groups of $sizes, suppresses $hidden", ({ sizes, hidden }) => {
  expect(listSuppressedSizes(sizes)).toEqual(hidden);
});

it("leaves neither a shown group nor a school's total less its shown groups under the minimum", async () => {
  const property = fc.property(
    fc.array(fc.integer({ min: 1, max: 30 }), { minLength: 1, maxLength: 8 }),
    (sizes) => {
      const hidden = listSuppressedSizes(sizes);
      const isSmall = (size: number) => size < MIN_STUDENTS;
      expect(hidden.filter(isSmall).length).toBe(sizes.filter(isSmall).length);
      expect(hidden.filter((size) => !isSmall(size)).length).toBeLessThanOrEqual(1);
      if (hidden.length === 0 || hidden.length === sizes.length) return;
      expect(hidden.length).toBeGreaterThan(1);
      expect(hidden.reduce((sum, size) => sum + size)).toBeGreaterThanOrEqual(MIN_STUDENTS);
    },
  );
  await fc.assert(property, { seed: 1 });
});
