import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { getCommandOutput, spawnCommand } from "../testing/service.ts";

const directory = mkdtempSync(join(tmpdir(), "chalkline-study-"));
const FILES = ["scores", "roster", "teachers", "schools"].flatMap((role) => [
  `--${role}`,
  join(directory, `simulated-${role}.csv`),
]);
const NUMBER = expect.any(Number);
const SLOPE = { slope: NUMBER, se: NUMBER };
const runStudyJson = async (...args: string[]) =>
  JSON.parse(await getCommandOutput(["study", ...args, "--json"]));

function getFilePath(name: string, text: string) {
  writeFileSync(join(directory, name), text);
  return join(directory, name);
}

beforeAll(() => getCommandOutput(["simulate", "--out", directory]));
afterAll(() => rmSync(directory, { recursive: true }));

it.each([
  ["stability", { components: { persistent: NUMBER, transient: NUMBER, carry: NUMBER, error: NUMBER } }],
  ["tenure", { cut: 0.25, window: 2 }],
  ["bias", { forecast: SLOPE, switching: SLOPE }],
  ["coherence", { checks: Array(5).fill({ check: expect.any(String), ran: true, findings: 0 }) }],
  ["sensitivity", { runs: [1, 2, 3, 4, 5].map((run) => ({ run })) }],
])("runs every part of %s on the simulated district", async (study, fields) => {
  const result = await runStudyJson(study, "--subject", "MATHEMATICS", ...FILES);
  expect(result).toMatchObject({ ...fields, study, missing: [], settings: { subject: "math" } });
});

it("takes settings from flags over a file, and gives one digest for one seed", async () => {
  const settings = getFilePath("lab.json", '{"schools": 20, "seed": 1}');
  const [first, second] = await Promise.all([
    runStudyJson("bias-lab", "--settings", settings, "--seed", "-5"),
    runStudyJson("bias-lab", "--schools", "20", "--seed", "-5"),
  ]);
  expect(first).toMatchObject({
    teachers: 400,
    randomized: SLOPE,
    laggedGain: SLOPE,
    laggedGainTrueEffect: SLOPE,
    forecast: SLOPE,
  });
  expect(first.digest).toBe(second.digest);
});

it("studies the models that --model names", async () => {
  const variant = `school-year=${getFilePath("lags.json", '{"secondLags": true}')}`;
  const { runs } = await runStudyJson(
    "sensitivity",
    "--model",
    "school-year",
    "--model",
    variant,
    "--subject",
    "reading",
    ...FILES,
  );
  expect(runs).toMatchObject([
    { label: "school-year in reading" },
    { label: "school-year in reading with secondLags true" },
  ]);
});

it("finds our own ratings coherent after they are exported and read back", async () => {
  const out = join(directory, "results");
  await getCommandOutput(["estimate", "--model", "school-year", "--reports", "--out", out, ...FILES]);
  const { checks } = await runStudyJson("coherence", "--ratings", join(out, "ratings.csv"));
  expect(checks).toMatchObject(Array(5).fill({ ran: true, findings: 0 }));
});

it("prints readable tables from a ratings file, with what is missing", async () => {
  const rows = [1, 2, 3, 4, 5].flatMap((unit) => [
    `0${unit},ELA,2022_2023,${unit}`,
    `0${unit},ELA,2023_2024,${unit ** 2}`,
  ]);
  const ratings = getFilePath("ratings.csv", ["unit_id,subject,year,estimate", ...rows].join("\n"));
  const text = await getCommandOutput(["study", "stability", "--ratings", ratings, "--windows", "1,2"]);
  expect(text).toMatch(/reading +1 +1 +0\.9811/);
  expect(text).toMatch(/components +The minimum-distance split needs four years/);
});

it.each([
  [["tenure"], /needs a score file/],
  [["tenure", "--cut", "25", ...FILES], /cut: Too big/],
  [["bias-lab", "--seed", "many"], /seed: .*expected number/],
  [["bias", "--subject", "science", ...FILES], /no science scores/],
  [["stability", "--model", "best", ...FILES], /no model "best"/],
])("names the cause when it refuses case %#", async (args, cause) => {
  expect(await spawnCommand(["study", ...args]).exited).toMatchObject({
    status: 1,
    stdout: "",
    stderr: expect.stringMatching(cause),
  });
});
