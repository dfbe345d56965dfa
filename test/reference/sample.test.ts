import { mkdtempDisposableSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { District, loadAllEstimates } from "../../apps/server/src/testing/district.ts";
import { runProgram } from "../benchmarks/measure.ts";
import { hasPeers, RSCRIPT } from "../benchmarks/peers.ts";

it.skipIf(!hasPeers)(
  "R refits a researcher's download of the analysis sample to the run's estimates",
  async () => {
    const district = await District.start();
    onTestFinished(() => district.app.close());
    const runId = await district.runModel("teacher-year");
    const researcher = await district.app.signIn({ role: "researcher" });
    using directory = mkdtempDisposableSync(join(tmpdir(), "chalkline-sample-"));
    const file = join(directory.path, "sample.csv");
    writeFileSync(file, await (await researcher.fetch(`/downloads/runs/${runId}/sample.csv`)).text());

    const refitted = JSON.parse(runProgram(RSCRIPT, [join(import.meta.dirname, "sample.R"), file]).stdout);
    const estimates = await loadAllEstimates(
      researcher,
      `runId: "${runId}", filter: { span: YEAR }`,
      "unitId year grade raw",
    );
    expect(estimates.length).toBeGreaterThan(10);
    expect(refitted).toHaveLength(estimates.length);
    for (const { raw, ...key } of estimates)
      expect(refitted).toContainEqual({ ...key, raw: expect.closeTo(raw, 8) });
  },
);
