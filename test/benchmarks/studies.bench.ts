// Times each study on a simulated state: through the library beyond the model runs that it needs, and as a command.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { runModel, runStudy, simulateDistrict } from "@chalkline/estimation/internal";
import { writePanelFiles } from "@chalkline/intake/internal";
import { measureCommand, printTable } from "./measure.ts";

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { schools: { type: "string", default: "730" }, seed: { type: "string", default: "1" } },
});
const { panel } = simulateDistrict({
  schools: Number(options.schools),
  seed: Number(options.seed),
  years: 12,
  coTeaching: 0,
});

const fitAnnualModel = (subject: string, secondLags = false) =>
  runModel("teacher-year", panel, { subject, secondLags });
const NEEDED_RUNS = {
  stability: () => [fitAnnualModel("math"), fitAnnualModel("reading")],
  tenure: () => [
    fitAnnualModel("math"),
    fitAnnualModel("reading"),
    fitAnnualModel("math", true),
    fitAnnualModel("reading", true),
  ],
  coherence: () => [fitAnnualModel("math")],
  // It needs each student's residual, so its two fits of teacher-drift count as its own work.
  bias: () => [],
  sensitivity: () => [fitAnnualModel("math"), fitAnnualModel("math", true), runModel("teacher-hlm", panel)],
  "bias-lab": () => [],
};

const directory = mkdtempSync(join(tmpdir(), "chalkline-bench-"));
try {
  const files = (await writePanelFiles(panel, directory)).flatMap(({ role, path }) => [`--${role}`, path]);
  const chosen = Object.entries(NEEDED_RUNS).filter(
    ([name]) => positionals.length === 0 || positionals.includes(name),
  );
  const rows = chosen.map(([name, neededRuns]) => {
    console.error(`Timing ${name}`);
    const runs = neededRuns();
    const started = performance.now();
    runStudy(name, { panel, runs });
    const own = (performance.now() - started) / 1000;
    const { seconds, megabytes } = measureCommand([
      "study",
      name,
      ...(name === "bias-lab" ? [] : files),
      "--json",
    ]);
    return [name, `${own.toFixed(1)} s`, `${seconds.toFixed(1)} s`, `${megabytes.toFixed(0)} MB`];
  });
  printTable(["study", "beyond its model runs", "whole command", "peak memory"], rows);
} finally {
  rmSync(directory, { recursive: true });
}
