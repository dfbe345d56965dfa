import { expect, it, vi } from "vitest";
import { compareModelResult } from "../evidence/reproduction.ts";
import { createLoggedRun } from "../testing/logged-run.ts";
import { selectHashedColumns } from "./encoding.ts";
import { computeFiguresDigest, computeResultDigest } from "./result-digest.ts";

vi.mock("@chalkline/estimation/internal", async (importOriginal) => {
  const original = await importOriginal();
  const column = { name: "addedColumn", type: "float", description: "A later column.", since: "0.2.0" };
  return { ...original, ESTIMATE_COLUMNS: [...original.ESTIMATE_COLUMNS, column] };
});

const { result } = createLoggedRun("teacher-hlm").run;
const setColumn = (addedColumn: number | null) => ({
  ...result,
  estimates: result.estimates.map((row) => ({ ...row, addedColumn })),
});
const setDetails = (addedDetails: unknown) => ({ ...result, summary: { ...result.summary, addedDetails } });

it.each([computeResultDigest, computeFiguresDigest])(
  "covers an added column or detail only where it has a value (%#)",
  (computeDigest) => {
    for (const empty of [setColumn(null), setDetails(null), setDetails([])]) {
      expect(computeDigest(empty)).toBe(computeDigest(result));
    }
    const variants = [result, setColumn(0), setColumn(1), setDetails(0), setDetails([0])];
    expect(new Set(variants.map(computeDigest)).size).toBe(variants.length);
  },
);

it("writes an added column into evidence only where it has a value", () => {
  expect(selectHashedColumns(setColumn(null).estimates[0])).not.toHaveProperty("addedColumn");
  expect(selectHashedColumns(setColumn(0).estimates[0])).toHaveProperty("addedColumn", 0);
});

it("ignores an added column only in the runs of versions that lacked it", () => {
  const compareAs = (engineVersion: string) =>
    compareModelResult({ result, resultDigest: computeResultDigest(result), engineVersion }, setColumn(1));
  expect(compareAs("0.1.0")).toMatchObject({ matches: true, difference: null });
  expect(compareAs("0.2.0").matches).toBe(false);
});
