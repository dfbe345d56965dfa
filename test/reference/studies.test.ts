import { fileURLToPath } from "node:url";
import { expect, it } from "vitest";
import { getCommandOutput } from "../testing/service.ts";

const getDataPath = (name: string) => fileURLToPath(new URL(`../../../shared/data/${name}`, import.meta.url));
const runStudy = async (...args: string[]) =>
  JSON.parse(await getCommandOutput(["study", ...args, "--json"]));
const RATINGS = ["--ratings", getDataPath("nc-school-ratings.csv")];

it("correlates North Carolina's school ratings in math 0.2544 from year to year", async () => {
  const { correlations } = await runStudy("stability", "--subject", "math", ...RATINGS);
  expect(correlations[0]).toMatchObject({ window: 1, lag: 1, r: expect.closeTo(0.2544, 4), pairs: 5756 });
});

it("passes none of the coherence checks that those ratings lack the columns for", async () => {
  const { checks } = await runStudy("coherence", ...RATINGS);
  expect(checks.map(({ ran }: { ran: boolean }) => ran)).toEqual([false, false, false, false, false]);
});

it.each(["teacher", "school"])("finds our %s ratings on a state's real scores coherent", async (unit) => {
  const files = [
    "--scores",
    getDataPath("state-scores.csv.gz"),
    "--roster",
    getDataPath("state-roster.csv.gz"),
  ];
  const { checks } = await runStudy("coherence", "--unit", unit, ...files);
  expect(checks).toMatchObject(Array(5).fill({ ran: true, findings: 0 }));
});
