import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { afterAll, expect, it } from "vitest";
import { getCommandOutput } from "../testing/service.ts";

const directory = mkdtempSync(join(tmpdir(), "chalkline-projections-"));
afterAll(() => rmSync(directory, { recursive: true }));

function parseCsv(lines: string[]) {
  const [headers, ...rows] = lines.map((line) => line.split(","));
  return rows.map((cells) => Object.fromEntries(headers.map((header, i) => [header, cells[i]])));
}

const splitLines = (bytes: Buffer) => new TextDecoder().decode(bytes).trim().split(/\r?\n/);
const computeMean = (values: number[]) => values.reduce((a, b) => a + b) / values.length;

it("projects a state's 2025 proficiency from earlier years with a Brier score of at most 0.083", async () => {
  const lines = splitLines(
    gunzipSync(readFileSync(new URL("../../../shared/data/state-scores.csv.gz", import.meta.url))),
  );
  const isHeldOut = (line: string) => line.includes(",2024_2025,");
  const scores = join(directory, "scores.csv");
  writeFileSync(scores, lines.filter((line) => !isHeldOut(line)).join("\n"));
  const heldOut = parseCsv([lines[0], ...lines.filter(isHeldOut)]).filter((row) => row.SCALE_SCORE !== "");

  const pairs: { probability: number; outcome: number }[] = [];
  for (const subject of ["MATHEMATICS", "READING"]) {
    const out = join(directory, subject);
    await getCommandOutput(["project", "--scores", scores, "--subject", subject, "--out", out]);
    const actual = new Map(
      heldOut
        .filter((row) => row.CONTENT_AREA === subject)
        .map((row) => [`${row.ID} ${row.GRADE}`, Number(row.SCALE_SCORE)]),
    );
    for (const row of parseCsv(splitLines(readFileSync(join(out, "projections.csv"))))) {
      const score = actual.get(`${row.student_id} ${row.target_grade}`);
      if (score !== undefined)
        pairs.push({ probability: Number(row.probability), outcome: +(score >= Number(row.cut_score)) });
    }
  }

  expect(pairs.length).toBeGreaterThan(55_000);
  expect(
    computeMean(pairs.map(({ probability, outcome }) => (probability - outcome) ** 2)),
  ).toBeLessThanOrEqual(0.083);
  const tenths = Map.groupBy(pairs, ({ probability }) => Math.min(9, Math.floor(10 * probability)));
  expect(tenths.size).toBe(10);
  for (const members of tenths.values())
    expect(
      Math.abs(computeMean(members.map(({ probability, outcome }) => probability - outcome))),
    ).toBeLessThanOrEqual(0.06);
});
