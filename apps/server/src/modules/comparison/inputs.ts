import type * as z from "zod";
import type { Context } from "../../core/access/context.ts";
import type { Run } from "../../platform/database/prisma.ts";
import { loadDataset } from "../datasets/index.ts";
import { loadLineage, loadOutcome, readRunSettings } from "../runs/index.ts";
import type { inputDifference } from "./types.ts";

type InputDifference = z.output<typeof inputDifference>;
type RunInputs = Record<InputDifference["part"], Map<string, string | undefined>>;

async function loadRunInputs(context: Context, run: Run): Promise<RunInputs> {
  const dataset = await loadDataset(context, run.datasetId ?? "");
  const outcome = await loadOutcome(context, run.id);
  const { sources, importSteps } = await loadLineage(context, run);
  const rows = JSON.parse(outcome?.rows ?? "{}") as Record<"read" | "used", number>;
  const corrections = importSteps.filter(({ name }) => name === "apply-corrections");
  const data = new Map([
    ["dataset", `${dataset?.name}, version ${dataset?.version}`],
    ["digest", dataset?.panelDigest],
    ["years", dataset?.years.join(", ")],
    ["corrections", String(corrections.reduce((total, { rowsIn }) => total + rowsIn, 0))],
    ["scores read", String(rows.read)],
    ["scores used", String(rows.used)],
  ]);
  // Each year's file may well have the same name.
  for (const { name, sha256 } of sources) {
    data.set(`file ${name}`, [data.get(`file ${name}`) ?? [], sha256].flat().join(", "));
  }
  const settings = Object.entries(readRunSettings(run));
  return {
    data,
    settings: new Map([
      ["model", run.name],
      ...settings.map(([name, value]) => [name, JSON.stringify(value)] as const),
    ]),
    engine: new Map([["version", outcome?.engineVersion]]),
  };
}

export async function findInputDifferences(
  context: Context,
  earlier: Run,
  later: Run,
): Promise<InputDifference[]> {
  const [before, after] = await Promise.all([loadRunInputs(context, earlier), loadRunInputs(context, later)]);
  return (["data", "settings", "engine"] as const).flatMap((part) =>
    [...new Set([...before[part].keys(), ...after[part].keys()])]
      .map((name) => ({
        part,
        name,
        before: before[part].get(name) ?? null,
        after: after[part].get(name) ?? null,
      }))
      .filter((difference) => difference.before !== difference.after),
  );
}
