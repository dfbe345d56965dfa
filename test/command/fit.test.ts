import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { classifyFormulaColumns, fitFormula, listFormulaColumns } from "@chalkline/estimation/internal";
import { readFrame } from "@chalkline/intake/internal";
import { afterAll, expect, it } from "vitest";
import {
  toCsv,
  toFrame,
  shuffleTable,
  simulateTable,
} from "../../packages/estimation/src/mixed/testing/tables.ts";
import { getCommandOutput, spawnCommand } from "../testing/service.ts";

const FORMULA = "y ~ x * f + gaps + (1 + x | a) + (1 | c)";

const directory = mkdtempSync(join(tmpdir(), "chalkline-fit-"));
afterAll(() => rmSync(directory, { recursive: true }));

function saveFile(name: string, text: string) {
  writeFileSync(join(directory, name), text);
  return join(directory, name);
}

const table = simulateTable(1);
const file = saveFile("data.csv", toCsv(table));

async function fitJson(path: string, ...flags: string[]) {
  const { seconds, ...fit } = JSON.parse(
    await getCommandOutput(["fit", path, "--formula", FORMULA, "--json", ...flags]),
  );
  expect(seconds.fit).toBeGreaterThan(0);
  return fit;
}

it("prints what the library returns", async () => {
  const smaller = "y ~ x + f + (1 | a)";
  const options = { method: "ML", compareWith: [smaller], modesOf: ["c"] } as const;
  // The command reads grouping columns as text, which orders the rows differently from numbers.
  const frame = await readFrame(file, listFormulaColumns([FORMULA]), {}, classifyFormulaColumns([FORMULA]));
  const { report, modes, missing } = fitFormula(frame, FORMULA, options);
  expect(report.objective).toBeCloseTo(fitFormula(toFrame(table), FORMULA, options).report.objective, 9);
  expect(await fitJson(file, "--ml", "--compare", smaller, "--modes", "c")).toEqual({
    ...report,
    modes,
    missing,
  });
  expect(modes).toHaveLength(7);
});

it("gives the same bits for a shuffled file as a spreadsheet saves it", async () => {
  const saved = `\uFEFF${toCsv(shuffleTable(table, 1)).replaceAll(",,", ",NA,").replaceAll("\n", "\r\n")}`;
  expect(await fitJson(saveFile("saved.csv", saved))).toEqual(await fitJson(file));
});

it("prints tables, and writes the modes to a file", async () => {
  const modes = join(directory, "modes.csv");
  const text = await getCommandOutput(["fit", file, "--formula", FORMULA, "--modes-out", modes]);
  for (const heading of ["Random effects", "Correlations", "Fixed effects"]) expect(text).toContain(heading);
  const lines = readFileSync(modes, "utf8").trim().split(/\r?\n/);
  expect(lines[0]).toMatch(/group,level,term,mode,sd$/);
  expect(lines).toHaveLength(1 + 2 * 24 + 7);
});

it("never writes the modes over the data", async () => {
  const { stderr } = await spawnCommand(["fit", file, "--formula", FORMULA, "--modes-out", file]).exited;
  expect(stderr).toMatch(/would be overwritten/);
  expect(readFileSync(file, "utf8")).toBe(toCsv(table));
});

it.each([
  ["y ~ height + (1 | a)", /"height", which is not a column/],
  ["y ~ (1 | x)", /one row for each level/],
  ["y ~ x +", /ends where it needs/],
])("fails on %s with its cause and no stack trace", async (formula, cause) => {
  const { status, stdout, stderr } = await spawnCommand(["fit", file, "--formula", formula, "--json"]).exited;
  expect([status, stdout]).toEqual([1, ""]);
  expect(stderr).toMatch(cause);
  expect(stderr).not.toMatch(/\n\s+at /);
});
