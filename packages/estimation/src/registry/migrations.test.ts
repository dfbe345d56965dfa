import { expect, it } from "vitest";
import * as z from "zod";
import { getLegacySettings, migrateResult, migrateSettings } from "./migrations.ts";

const settings = z.object({ levelBasis: z.string(), correctTestError: z.boolean() });

it("gives absent settings their legacy values, and keeps recorded ones", () => {
  const drift = { name: "teacher-drift", settings };
  expect(migrateSettings(drift, {})).toEqual({ levelBasis: "raw", correctTestError: false });
  const recorded = { levelBasis: "estimate", correctTestError: true };
  expect(migrateSettings(drift, recorded)).toEqual(recorded);
});

it("lists only the settings that an entry gained after a version", () => {
  const annual = { name: "teacher-year", settings };
  expect(getLegacySettings(annual, "0.1.0")).toEqual({ levelBasis: "raw" });
  expect(getLegacySettings(annual, "0.2.0")).toEqual({});
  expect(getLegacySettings(annual, "0.10.0")).toEqual({});
});

it("adds a result's later fields as empty lists and nulls, at every depth", () => {
  const row = z.object({ r: z.number(), se: z.number().nullable() });
  const schema = z.object({
    rows: z.array(row),
    best: row.nullable(),
    worst: row.nullable(),
    added: z.array(row),
  });
  expect(migrateResult(schema, { rows: [{ r: 1 }], best: { r: 2 }, worst: null })).toEqual({
    rows: [{ r: 1, se: null }],
    best: { r: 2, se: null },
    worst: null,
    added: [],
  });
});
