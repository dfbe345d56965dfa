import { ChalklineError, listModelColumns, fitModel, type Progress } from "@chalkline/estimation/internal";
import { normaliseSubjectList } from "@chalkline/intake/internal";
import type { FileFlags } from "../files/flags.ts";
import { configureGarbageCollection } from "../files/garbage-collection.ts";
import { loadFiles } from "../files/options.ts";
import { createProgressReporter } from "../output/print.ts";
import { buildRunSummary, formatRunSummary } from "./summary.ts";
import { readSettingsFile } from "../files/settings-file.ts";
import { createOutputDirectory, writeJson, writeTables } from "./write.ts";

export interface EstimateFlags extends FileFlags {
  readonly model: string;
  readonly settings?: string;
  readonly out: string;
  readonly reports?: boolean;
  readonly minStudents?: number;
  readonly sample?: boolean;
}

export async function runEstimate(flags: EstimateFlags): Promise<void> {
  if (!flags.scores) throw new ChalklineError("INVALID_INPUT", "Give a score file with --scores.");
  configureGarbageCollection();
  const timer = new PhaseTimer();
  const settings = await readSettingsFile(flags.settings);
  const subject = flags.subject ?? settings.subject;
  const loaded = await loadFiles(flags, listModelColumns(flags.model, settings));
  if (typeof subject === "string")
    settings.subject = normaliseSubjectList(subject, loaded.panel.ids.subjects);

  const report = createProgressReporter();
  const fitted = fitModel(flags.model, loaded.panel, settings, (progress) => {
    timer.enter(progress.phase);
    report(progress);
  });

  timer.enter("write");
  await createOutputDirectory(flags.out);
  await writeTables(fitted, flags.out, flags);
  await writeJson(flags.out, "lineage.json", [...loaded.lineage, ...fitted.run.lineage]);
  await writeJson(flags.out, "summary.json", {
    ...buildRunSummary(fitted.run),
    warnings: loaded.warnings,
    seconds: timer.stop(),
  });
  console.log(formatRunSummary(fitted.run, flags.out));
  if (!fitted.run.result.summary.converged)
    throw new ChalklineError(
      "NOT_IDENTIFIED",
      "The fit did not converge, so its estimates must not be used.",
    );
}

type Phase = Progress["phase"] | "write";

/** Adds up the seconds spent in each phase. A composite enters a phase once for each subject. */
class PhaseTimer {
  private readonly seconds = { read: 0, sample: 0, fit: 0, report: 0, write: 0 };
  private phase: Phase = "read";
  private since = performance.now();

  enter(phase: Phase): void {
    const now = performance.now();
    this.seconds[this.phase] += (now - this.since) / 1000;
    this.phase = phase;
    this.since = now;
  }

  stop(): Record<Phase | "total", number> {
    this.enter(this.phase);
    return { ...this.seconds, total: Object.values(this.seconds).reduce((a, b) => a + b) };
  }
}
