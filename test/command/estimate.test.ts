import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import {
  MODELS,
  Random,
  runModel,
  listSettings,
  simulateDistrict,
} from "../../packages/estimation/src/internal.ts";
import { getCommandOutput, spawnCommand } from "../testing/service.ts";

const directory = mkdtempSync(join(tmpdir(), "chalkline-estimate-"));
const getPath = (...parts: string[]) => join(directory, ...parts);
const readLines = (...parts: string[]) =>
  readFileSync(getPath(...parts), "utf8")
    .replace(/^\uFEFF/, "")
    .trim()
    .split(/\r?\n/);
const buildFileFlags = (prefix: string) =>
  ["scores", "roster", "teachers"].flatMap((role) => [`--${role}`, getPath(`${prefix}-${role}.csv`)]);
const readSummary = (out: string) => JSON.parse(readFileSync(getPath(out, "summary.json"), "utf8"));

function readRecords(...parts: string[]) {
  const [header, ...rows] = readLines(...parts).map((line) => line.split(","));
  return rows.map((row) => Object.fromEntries(header.map((name, i) => [name, row[i]])));
}

function runEstimate(model: string, out: string, flags: string[] = [], settings?: string) {
  if (settings) writeFileSync(getPath(`${out}.json`), settings);
  const input = [...flags, ...(settings ? ["--settings", getPath(`${out}.json`)] : [])];
  const inputs = flags.includes("--scores") ? [] : buildFileFlags("simulated");
  return spawnCommand([
    "estimate",
    "--model",
    model,
    "--ids",
    "statewide",
    ...inputs,
    ...input,
    "--out",
    getPath(out),
  ]).exited;
}

beforeAll(async () => {
  await getCommandOutput(["simulate", ..."--schools 6 --districts 3 --years 5 --out".split(" "), directory]);
  for (const role of ["scores", "roster", "teachers"]) {
    const [header, ...rows] = readLines(`simulated-${role}.csv`);
    new Random(1).shuffle(rows);
    writeFileSync(getPath(`shuffled-${role}.csv`), [header, ...rows].join("\n"));
  }
});
afterAll(() => rmSync(directory, { recursive: true }));

describe("chalkline estimate", () => {
  const { panel } = simulateDistrict({ schools: 6, districts: 3, years: 5 });

  it.each(MODELS.map(({ name }) => name))(
    "writes the library's %s, the same to the bit in whatever order the rows come",
    async (model) => {
      const outcomes = await Promise.all([
        runEstimate(model, model),
        runEstimate(model, `${model}-shuffled`, buildFileFlags("shuffled")),
      ]);
      expect(outcomes).toMatchObject([{ status: 0 }, { status: 0 }]);
      expect(readLines(`${model}-shuffled`, "estimates.csv")).toEqual(readLines(model, "estimates.csv"));
      expect({ ...readSummary(`${model}-shuffled`), seconds: 0 }).toEqual({
        ...readSummary(model),
        seconds: 0,
      });

      expect(readLines(model, "estimates.csv")[0]).toMatch(
        /^unit_id,span,year,grade,students,raw,raw_se,estimate,se,/,
      );
      const { result, rows } = runModel(model, panel);
      const written = readRecords(model, "estimates.csv");
      expect(written.map((row) => [row.unit_id, row.span, row.year, row.grade])).toEqual(
        result.estimates.map((row) => [row.unitId, row.span, `${row.year ?? ""}`, `${row.grade ?? ""}`]),
      );
      // The simulator lists a category's labels in another order than intake does.
      written.forEach((row, i) =>
        expect(Number(row.estimate)).toBeCloseTo(result.estimates[i].estimate ?? 0, 7),
      );

      const summary = readSummary(model);
      expect(summary.rows).toEqual({ read: rows.read, used: rows.used });
      expect(readRecords(model, "exclusions.csv")).toHaveLength(rows.read - rows.used);
      expect(summary.seconds.total).toBeGreaterThan(summary.seconds.read + summary.seconds.fit);
    },
  );

  it("points each exclusion to its line, and lists units without an estimate", async () => {
    await runEstimate("teacher-year", "reports", [
      ...buildFileFlags("shuffled"),
      "--subject",
      "ELA",
      "--reports",
    ]);
    const scores = readRecords("shuffled-scores.csv");
    const exclusions = readRecords("reports", "exclusions.csv");
    expect(exclusions.length).toBeGreaterThan(1000);
    for (const { file, line, reason } of exclusions) {
      const { subject, score } = scores[Number(line) - 2];
      expect([file, subject, score === ""]).toEqual([
        "shuffled-scores.csv",
        "reading",
        reason === "no score",
      ]);
    }
    expect(readRecords("reports", "unrated.csv")[0]).toMatchObject({
      grade: "3",
      reason: expect.stringContaining("year before"),
    });
    expect(readRecords("reports", "groups.csv")[0]).toMatchObject({ school_id: "S1", dimension: "all" });
  });

  it("reads the further columns that settings name, as they are headed", async () => {
    const [header, ...rows] = readLines("simulated-scores.csv");
    const marked = rows.map((row, i) => `${row},${i % 7},${i % 11 === 0 ? "No" : "Yes"}`);
    writeFileSync(getPath("more-scores.csv"), [`${header},Days Absent,FULL_YEAR`, ...marked].join("\n"));
    const settings = {
      addCovariates: ["Days Absent"],
      enrolmentColumns: ["FULL_YEAR"],
      teacherCharacteristics: ["masters_degree"],
    };
    const flags = ["--scores", getPath("more-scores.csv"), ...buildFileFlags("simulated").slice(2)];
    expect(await runEstimate("teacher-hlm", "more", flags, JSON.stringify(settings))).toMatchObject({
      status: 0,
    });
    const { coefficients, exclusions } = readSummary("more");
    expect(coefficients.map(({ term }: { term: string }) => term)).toEqual(
      expect.arrayContaining(["Days Absent", "teacher masters_degree=yes"]),
    );
    expect(exclusions["not enrolled"]).toBeGreaterThan(300);
  });

  it("fails when the fit does not converge, and marks every row", async () => {
    const { status, stderr } = await runEstimate("teacher-hlm", "stopped", [], '{"maxIterations": 1}');
    expect([status, stderr]).toEqual([1, expect.stringContaining("did not converge")]);
    expect(new Set(readRecords("stopped", "estimates.csv").map(({ labels }) => labels))).toEqual(
      new Set(["not converged"]),
    );
  });

  it.each([
    ["teacher-year", [], '{"minStudent": 5}', /minStudent/],
    ["teacher-year", [], "{minStudents: 5}", /Could not read .*json/],
    ["teacher-year", [], '{"minStudents": 500}', /group too small/],
    ["school-year", ["--subject", "science"], undefined, /no science scores.*math, reading/],
    ["teacher-hlm", ["--scores", getPath("simulated-scores.csv")], undefined, /Give a roster file/],
    ["teacher", [], undefined, /teacher-hlm, teacher-year/],
  ])("names the cause and writes nothing for %s %j %s", async (model, flags, settings, cause) => {
    const { status, stderr } = await runEstimate(model, "refused", flags, settings);
    expect([status, stderr]).toEqual([1, expect.stringMatching(cause)]);
    expect(stderr).not.toContain("    at ");
    expect(existsSync(getPath("refused"))).toBe(false);
  });
});

describe("the reference of models", () => {
  it("is printed by `chalkline models`", async () => {
    expect(await getCommandOutput(["models"])).toContain("school-composite");
    expect(await getCommandOutput(["models", "teacher-drift"])).toContain("lagLimit = 7");
  });

  it("is the registry's in the manual", () => {
    const manual = readFileSync(join(import.meta.dirname, "../../docs/models.md"), "utf8").replace(
      / +/g,
      " ",
    );
    const tables = manual.split("\n\n").filter((block) => block.startsWith("| setting |"));
    const documented = new Set(tables.flatMap((table) => table.trim().split("\n").slice(2)));
    const registered = MODELS.flatMap(listSettings).map(
      ({ name, byDefault, description }) =>
        `| \`${name}\` | \`${JSON.stringify(byDefault)}\` | ${description} |`,
    );
    expect(documented).toEqual(new Set(registered));
    for (const { name } of MODELS) expect(manual).toMatch(new RegExp(`^## .*\`${name}\``, "m"));
  });
});
