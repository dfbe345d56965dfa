import * as fc from "fast-check";
import { expect, it } from "vitest";
import type { NamedExplanation } from "./messages.ts";
import { scopeExplanation } from "./scoping.ts";

const row = fc.record({
  student: fc.nat(40),
  part: fc.nat(3),
  schoolId: fc.constantFrom("own", "own", "own", "own", "own", "other"),
  contribution: fc.integer({ min: -99, max: 99 }),
});
const sum = (rows: readonly ({ contribution: number } | null)[]) =>
  rows.reduce((total, each) => total + (each?.contribution ?? 0), 0);
const countStudents = (rows: { student: number }[]) => new Set(rows.map(({ student }) => student)).size;

it("hides other schools' students among at least ten, and loses nothing of the sum", async () => {
  await fc.assert(
    fc.property(fc.array(row, { maxLength: 60, size: "max" }), (rows) => {
      const counted = rows.map((each) => ({ ...each, actual: { year: 2020 + each.part } }));
      const steps = [0, 1, 2, 3].map((part) => ({ name: "Result", year: 2020 + part }));
      const parts = [0, 1, 2, 3].map((part) => ({
        part,
        contribution: sum(counted.filter((each) => each.part === part)),
      }));
      const explanation = { counted, parts, steps, leftOut: [] } as unknown as NamedExplanation;
      const scoped = scopeExplanation(explanation, (schoolId) => schoolId === "own");
      const hidden = counted.filter((each) => !(scoped.counted as readonly object[]).includes(each));

      expect(scoped.counted.every(({ schoolId }) => schoolId === "own")).toBe(true);
      expect(sum([...scoped.counted, scoped.otherStudents])).toBe(sum(counted));
      expect(sum([...scoped.parts, scoped.otherParts])).toBe(sum(counted));
      if (hidden.length > 0)
        expect(countStudents(hidden)).toBeGreaterThanOrEqual(Math.min(10, countStudents(counted)));
      for (const { part } of hidden) {
        const countInPart = (list: typeof counted) =>
          countStudents(list.filter((each) => each.part === part));
        const hasOutsider = hidden.some((each) => each.part === part && each.schoolId !== "own");
        if (hasOutsider)
          expect(countInPart(hidden)).toBeGreaterThanOrEqual(Math.min(10, countInPart(counted)));
        if (countInPart(hidden) < 10) expect(scoped.steps).not.toContain(steps[part]);
        expect(scoped.parts).not.toContain(parts[part]);
      }
    }),
    { seed: 1, numRuns: 300 },
  );
});
