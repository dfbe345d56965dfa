import { buildFairnessTables, type ModelDetails, type ModelRun } from "@chalkline/estimation/internal";
import { formatTables } from "../output/format-tables.ts";

/** The content of `summary.json`. */
export function buildRunSummary({
  model,
  engineVersion,
  settings,
  result,
  rows,
}: ModelRun<ModelDetails>): Record<string, unknown> {
  const { variances, generalizability } = result.summary;
  return {
    model,
    subject: result.subject,
    engineVersion,
    rows: { read: rows.read, used: rows.used },
    exclusions: Object.fromEntries(rows.exclusions.map(({ reason, rows: count }) => [reason, count])),
    variance: Object.fromEntries(variances.map(({ name, variance }) => [name, variance])),
    ...(generalizability && { reliability: { g: generalizability.g, phi: generalizability.phi } }),
    settings,
    ...result.summary,
  };
}

export function formatRunSummary(
  { model, result, rows }: ModelRun<ModelDetails>,
  outputDirectory: string,
): string {
  const { labels, notes, variances, generalizability, diagnostics, fairness } = result.summary;
  const count = (value: number): string => value.toLocaleString("en-US");
  const withheld = result.estimates.filter(({ estimate }) => estimate === null).length;
  const shown = result.estimates.length - withheld;
  return [
    `${model}, ${result.subject}: ${count(shown)} estimates for ${count(diagnostics.units)} ${result.unitKind}s` +
      (withheld > 0 ? `, and ${count(withheld)} withheld` : ""),
    ...labels.map((label) => `Label: ${label}`),
    `Used ${count(rows.used)} of ${count(rows.read)} scores`,
    ...rows.exclusions.map(({ reason, rows: excluded }) => `${count(excluded).padStart(11)}  ${reason}`),
    ...(variances.length > 0
      ? [`Variances: ${variances.map(({ name, variance }) => `${name} ${variance.toFixed(4)}`).join(", ")}`]
      : []),
    ...(generalizability
      ? [`Reliability: G ${generalizability.g.toFixed(3)}, Φ ${generalizability.phi.toFixed(3)}`]
      : []),
    ...buildFairnessTables(fairness, "Fairness check").map((table) => formatTables([table])),
    ...notes.map((note) => `Note: ${note}`),
    `Written to ${outputDirectory}`,
  ].join("\n");
}
