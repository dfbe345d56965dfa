import type { Panel } from "../../../panel/index.ts";
import type { Explanation } from "../../../results/explanation.ts";
import type { EstimateKey } from "../../../results/result.ts";
import { gather, gatherShares, type Scale } from "../../../sample/index.ts";
import { explainEffect } from "../explain.ts";
import type { ExplainedGroup, ExplainedRun, ExplainedSample } from "../source.ts";
import type { RunSnapshot } from "./create.ts";
import { createEffectFinder, type RestoredEffect } from "./effects.ts";
import { unpackPredictions } from "./predictions.ts";
import { decodeDeltas, decodePriorRows } from "./row-codes.ts";

export interface RestoredRun {
  /** As `explainEstimate`, except that a key with no effect is taken for an unrated unit's. */
  explain(key: EstimateKey): Omit<Explanation, "estimate">;
}

/** Joins `snapshot` to the `panel` that its run was fitted to. Runs on one panel can share its `scale`. */
export function restoreSnapshot(snapshot: RunSnapshot, panel: Panel, scale: Scale): RestoredRun {
  const { unitKind, windowYears, byGrade, coverageYears } = snapshot;
  const samples = snapshot.samples.map(({ priorOffsets, ...sample }): ExplainedSample => ({
    ...sample,
    panel,
    scale,
    priors: priorOffsets.map((offsets) => ({ rows: decodePriorRows(offsets) })),
  }));
  const blocks = snapshot.blocks.map(({ rowDeltas, linkDeltas, ...block }) => ({
    ...block,
    rows: decodeDeltas(rowDeltas),
    linkOffsets: linkDeltas && decodeDeltas(linkDeltas),
  }));
  const getYear = coverageYears && ((row: number): number | null => coverageYears[row] || null);
  const run: ExplainedRun = { panel, unitKind, windowYears, samples, coverage: { byGrade, getYear } };
  const findEffect = createEffectFinder(snapshot.effects, snapshot.ratingVariances, windowYears);

  /** Builds a block of the group's scores alone. Scores and shares come from the panel. */
  const restoreGroup = ({
    start,
    end,
    year,
    grade,
    students,
    ...group
  }: RestoredEffect["groups"][number]): ExplainedGroup => {
    const packed = blocks[group.block];
    const sample = samples[packed.sample];
    const row = packed.rows.subarray(start, end);
    const link = packed.linkOffsets?.subarray(start, end).map((offset, i) => row[i] + offset);
    const block = {
      sample,
      row,
      link,
      share: gatherShares(panel, { row, link }),
      outcome: gather(scale.z, row),
      predicted: unpackPredictions(packed.predictions, sample, row, start),
      weight: packed.weight?.subarray(start, end),
      growth: packed.growth?.subarray(start, end),
      percentiles: packed.percentiles?.subarray(start, end),
    };
    return { block, start: 0, end: row.length, year, grade, students };
  };

  return {
    explain(key) {
      const effect = findEffect(key);
      return explainEffect(run, key, effect && { ...effect, groups: effect.groups.map(restoreGroup) });
    },
  };
}
