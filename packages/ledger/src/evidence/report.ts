import type { LineageStep } from "@chalkline/estimation/internal";
import type { HashedEstimate } from "../digests/result-digest.ts";
import type { LogEntry } from "../log/entry.ts";
import { openEntries, requireEvent, getTrustedVerifier } from "../log/proven-entries.ts";
import type { BundleParts } from "./bundle-parts.ts";

const formatSection = (title: string, lines: readonly string[]): string =>
  [title, "-".repeat(title.length), ...lines, ""].join("\n");

export function describeEntry({ index, time, actor, event }: LogEntry): string {
  return `${time}  ${event.action} by ${actor?.email} (${actor?.role}), entry ${index}`;
}

function describeEstimate(row: HashedEstimate): string {
  const { unitId, span, year, grade, students, estimate, lower, upper, withheld } = row;
  const period = span === "all" ? "all years" : span === "to-date" ? `up to ${year}` : `${year}`;
  const value =
    estimate === null
      ? `withheld (${withheld})`
      : `${estimate.toFixed(4)}, 95% interval ${lower?.toFixed(4)} to ${upper?.toFixed(4)}`;
  return `${unitId}, ${period}${grade === null ? "" : `, grade ${grade}`}, ${students} students: ${value}`;
}

function describeStep({ description, rowsIn, rowsOut, excluded }: LineageStep, position: number): string[] {
  return [
    `${position + 1}. ${description} (${rowsIn} rows in, ${rowsOut} out)`,
    ...excluded.map(({ reason, rows }) => `     left out: ${rows}, ${reason}`),
  ];
}

/** The page of a bundle that a person reads first. It is verified by being written again, so its words are part of the format. */
export function writeReport({
  result,
  settings,
  intakeSteps,
  modelSteps,
  rows,
  proofs,
}: Omit<BundleParts, "panel">): string {
  const verifier = getTrustedVerifier(proofs);
  const entries = openEntries(proofs, verifier);
  const run = requireEvent(entries, "run.finished");
  const { summary } = result;
  return [
    formatSection("Chalkline evidence bundle", [
      `Run:           ${run.runId}`,
      `Model:         ${run.model}, in ${result.subject}, on engine ${run.engineVersion}`,
      `Result digest: ${run.resultDigest}`,
      `Signing key:   ${verifier.fingerprint}`,
      `Scores:        ${rows.read} read, ${rows.used} used`,
      `Converged:     ${summary.converged ? "yes" : "no"}`,
      ...[...summary.labels, ...summary.notes].map((note) => `Note:          ${note}`),
    ]),
    formatSection("How to check it", [
      "Run `chalkline verify FILE --key KEY` on the zip file as you received it, with a key that you",
      "got some other way than from this bundle. That checks every byte, and computes the estimates again.",
      "It cannot tell whether the source files were true, or whether the model suits its use.",
      "Students, teachers and classes appear under pseudonyms. The rows are still confidential records.",
    ]),
    formatSection("History", entries.map(describeEntry)),
    formatSection(
      "Source files",
      entries.flatMap(({ event }) =>
        event.action === "dataset.imported"
          ? event.sources.map(({ role, sha256 }) => `${sha256}  ${role}`)
          : [],
      ),
    ),
    formatSection("From files to estimates", [...intakeSteps, ...modelSteps].flatMap(describeStep)),
    formatSection(
      "Settings",
      Object.entries(settings).map(([name, value]) => `${name}: ${JSON.stringify(value)}`),
    ),
    formatSection(
      "Variance components",
      summary.variances.map(({ name, variance }) => `${name}: ${variance.toPrecision(4)}`),
    ),
    formatSection(
      "Estimates, in standard deviations of student scores",
      result.estimates.map(describeEstimate),
    ),
  ].join("\n");
}
