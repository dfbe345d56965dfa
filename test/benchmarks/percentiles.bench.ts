// Times a state's growth percentiles through the command, beside quantreg's fastest method where it is installed.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { computeMedian, measureCommand, printTable } from "./measure.ts";
import { hasPeers, simulatePeersState, timePeer } from "./peers.ts";

const { values: options } = parseArgs({
  options: {
    scores: { type: "string" },
    schools: { type: "string", default: "730" },
    repeats: { type: "string", default: "3" },
  },
});
const directory = mkdtempSync(join(tmpdir(), "chalkline-bench-"));

function measurePercentiles(scores: string) {
  const out = join(directory, "out");
  const run = measureCommand(["estimate", "--model", "school-percentile", "--scores", scores, "--out", out]);
  const { seconds, percentileTests } = JSON.parse(readFileSync(join(out, "summary.json"), "utf8"));
  const tests: { year: number; studentsByOrder: number[] }[] = percentileTests;
  // The peer's year has both orders. Dividing the whole fit by such years alone overstates the time of one.
  const years = new Set(
    tests.filter(({ studentsByOrder }) => studentsByOrder[1] > 0).map(({ year }) => year),
  );
  return { ...run, fitPerYear: seconds.fit / years.size };
}

try {
  if (!options.scores && !hasPeers)
    throw new Error("Give --scores, since the peers' simulator is not installed.");
  const scores = options.scores ?? simulatePeersState(directory, Number(options.schools), 1);
  const runs = Array.from({ length: Number(options.repeats) }, () => measurePercentiles(scores));
  const peer = hasPeers ? timePeer(["percentile", scores, "ppro"]) : null;
  const formatTimes = (seconds: number, peerSeconds: number | undefined) => [
    `${seconds.toFixed(2)} s`,
    peerSeconds === undefined ? "" : `${peerSeconds.toFixed(1)} s, ${(peerSeconds / seconds).toFixed(1)}×`,
  ];
  printTable(
    ["work", "Chalkline", "quantreg, one year", "peak memory"],
    [
      [
        "One year's math, fit alone",
        ...formatTimes(computeMedian(runs.map((run) => run.fitPerYear)), peer?.fit),
        "",
      ],
      [
        "All years, file to results",
        ...formatTimes(computeMedian(runs.map((run) => run.seconds)), peer?.total),
        `${Math.max(...runs.map((run) => run.megabytes)).toFixed(0)} MB`,
      ],
    ],
  );
} finally {
  rmSync(directory, { recursive: true });
}
