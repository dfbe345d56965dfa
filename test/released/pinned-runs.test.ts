// A failure here means that a released run no longer replays. Fix the code or add a migration; never edit the fixtures.
import {
  explainEstimate,
  findModel,
  findStudy,
  fitModel,
  migrateResult,
  migrateSettings,
  modelSummary,
  runModel,
  runStudy,
} from "@chalkline/estimation/internal";
import {
  compareModelResult,
  compareStudyResult,
  decodePanel,
  computeJsonDigest,
  computePanelDigest,
  findReceiptIndex,
  type Reproduction,
  computeResultDigest,
  verifyBundle,
  verifyReceipt,
} from "@chalkline/ledger/internal";
import { describe, expect, test } from "vitest";
import { replaceIdsWithAliases } from "../../apps/server/src/modules/runs/study-aliases.ts";
import { type PinnedRun, readPinnedFile, readPinnedRuns, RELEASED_VERSIONS } from "./pinned-runs.ts";

const getEntry = ({ kind, name }: PinnedRun) => (kind === "model" ? findModel(name) : findStudy(name));
const getSettings = (run: PinnedRun) => migrateSettings(getEntry(run), run.settings);

function expectMatch({ matches, difference }: Reproduction) {
  expect(matches, JSON.stringify(difference)).toBe(true);
}

describe.each(RELEASED_VERSIONS)("written by version %s", (version) => {
  const runs = readPinnedRuns(version);
  const digests = JSON.parse(readPinnedFile(version, "digests.json").toString());
  const readPanel = (run: PinnedRun) => decodePanel(readPinnedFile(version, `${run.panelDigest}.panel.gz`));
  const listRuns = (kind?: string) =>
    runs.filter((run) => run.kind === (kind ?? run.kind)).map((run) => [run.label, run] as const);

  test.each(listRuns())("%s: the stored digests, settings and result are read as before", (label, run) => {
    const isModel = run.kind === "model";
    expect(isModel ? computeResultDigest(run.result) : computeJsonDigest(run.result)).toBe(digests[label]);
    if (run.panelDigest) expect(computePanelDigest(readPanel(run))).toBe(run.panelDigest);
    expect(getSettings(run), "Each new setting needs a line in ADDED_SETTINGS").toEqual(
      getEntry(run).settings.parse(getSettings(run)),
    );

    const schema = isModel ? modelSummary : findStudy(run.name).result;
    const stored = isModel ? run.result.summary : run.result;
    expect(schema.parse(migrateResult(schema, stored))).toMatchObject(stored);
  });

  test.each(listRuns("model"))("%s: the model gives the stored results, and explains them", (label, run) => {
    const fitted = fitModel(run.name, readPanel(run), getSettings(run));
    expectMatch(compareModelResult({ ...run, resultDigest: digests[label] }, fitted.run.result));
    const stored = run.result.estimates.findLast(({ estimate }) => estimate !== null);
    const contributions = explainEstimate(fitted, stored).counted.map(({ contribution }) => contribution);
    expect(contributions.reduce((total, value) => total + value)).toBeCloseTo(stored.estimate, 9);
  });

  test.each(listRuns("study"))("%s: the study gives the stored result", (label, run) => {
    const panel = run.panelDigest ? replaceIdsWithAliases(readPanel(run)) : undefined;
    const sources = run.sourceRunIds.map((id) => runs.find((source) => source.id === id)!);
    const refits = sources.map((source) => runModel(source.name, panel!, getSettings(source)));
    const { result } = runStudy(run.name, { panel, runs: refits, engineVersion: version }, getSettings(run));
    expectMatch(compareStudyResult({ ...run, resultDigest: digests[label] }, result));
  });

  test("the bundle and the receipt verify, and agree", () => {
    const key = readPinnedFile(version, "public.key").toString().trim();
    const bundle = verifyBundle(readPinnedFile(version, "bundle.zip"), { key });
    const receipt = verifyReceipt(readPinnedFile(version, "receipt.json").toString(), key);
    expect(bundle.run.resultDigest).toBe(digests["teacher-year, csem"]);
    const { estimate } = bundle.fitted.run.result.estimates[findReceiptIndex(receipt, bundle)];
    expect(estimate).toBeCloseTo(receipt.estimate.estimate!, 9);
  });
});
