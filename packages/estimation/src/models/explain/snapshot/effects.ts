import type { ArithmeticStep } from "../../../results/explanation.ts";
import { type EstimateKey, SPANS } from "../../../results/result.ts";
import { computeYearResults, type RatingVariances, selectWindow } from "../../annual/multi-year.ts";
import { ToDateEffect } from "../../annual/to-date.ts";
import type { Derivation, FittedEffect } from "../../common/model-fit.ts";
import type { ScoreBlock } from "../../common/score-block.ts";
import { type ShrinkageOptions, ShrunkEffect } from "../../common/shrinkage.ts";
import { type PackedTable, packTable, Table } from "./table.ts";

/** Stands for null in a column of integers. */
const NONE = -999;

interface EffectRow extends Record<"unit" | "span" | "year" | "grade" | "students", number> {
  /** Index into `shrinkageOptions` for a `ShrunkEffect`, whose steps follow from the next three fields. Else `NONE`. */
  readonly options: number;
  readonly raw: number;
  readonly rawSe: number;
  readonly signal: number;
}

export interface GroupRow extends Record<
  "effect" | "block" | "start" | "end" | "year" | "grade" | "students",
  number
> {
  /** The group's `mix` in a `ShrunkEffect`, and otherwise its weight in the derivation. */
  readonly weight: number;
}

type StepRow = Record<"effect" | "label" | "value", number>;

/** A run's effects, without any `ToDateEffect`, which is computed again from the unit's annual effects. */
export interface PackedEffects {
  readonly effects: PackedTable<EffectRow>;
  readonly groups: PackedTable<GroupRow>;
  readonly steps: PackedTable<StepRow>;
  readonly stepLabels: readonly Omit<ArithmeticStep, "value">[];
  readonly shrinkageOptions: readonly ShrinkageOptions[];
}

export interface RestoredEffect {
  readonly groups: readonly (Omit<GroupRow, "grade"> & { readonly grade: number | null })[];
  readonly derive: () => Derivation;
}

export function packEffects(
  fittedEffects: readonly FittedEffect[],
  getBlockIndex: (block: ScoreBlock) => number,
): PackedEffects {
  const effects: EffectRow[] = [];
  const groups: GroupRow[] = [];
  const steps: StepRow[] = [];
  const stepLabels: Omit<ArithmeticStep, "value">[] = [];
  const labelIndexes = new Map<string, Map<string, number>>();
  const optionIndexes = new Map<ShrinkageOptions, number>();
  for (const fitted of fittedEffects) {
    if (fitted instanceof ToDateEffect) continue;
    const effect = effects.length;
    const shrunk = fitted instanceof ShrunkEffect ? fitted : null;
    const derivation = shrunk ? { weights: shrunk.mix, steps: [] } : fitted.derive();
    effects.push({
      unit: fitted.unit,
      span: SPANS.indexOf(fitted.span),
      year: fitted.year ?? NONE,
      grade: fitted.grade ?? NONE,
      students: fitted.students,
      options: shrunk ? optionIndexes.getOrInsert(shrunk.options, optionIndexes.size) : NONE,
      raw: shrunk?.raw ?? 0,
      rawSe: shrunk?.rawSe ?? 0,
      signal: shrunk?.signal ?? 0,
    });
    fitted.groups.forEach(({ block, start, end, year, grade, students }, i) => {
      const weight = derivation.weights[i];
      groups.push({
        effect,
        block: getBlockIndex(block),
        start,
        end,
        year,
        grade: grade ?? NONE,
        students,
        weight,
      });
    });
    for (const { name, description, year, value } of derivation.steps) {
      const label = labelIndexes
        .getOrInsertComputed(description, () => new Map())
        .getOrInsertComputed(name, () => stepLabels.push({ name, description, year }) - 1);
      steps.push({ effect, label, value });
    }
  }
  return {
    effects: packTable(effects),
    groups: packTable(groups),
    steps: packTable(steps),
    stepLabels,
    shrinkageOptions: [...optionIndexes.keys()],
  };
}

const toNullable = (value: number): number | null => (value === NONE ? null : value);

/** Finds an effect of `packed` by its key. The function returns null for an unrated unit. */
export function createEffectFinder(
  packed: PackedEffects,
  variances: RatingVariances | null,
  windowYears: number | null,
): (key: EstimateKey) => RestoredEffect | null {
  const [effects, groups, steps] = [
    new Table(packed.effects),
    new Table(packed.groups),
    new Table(packed.steps),
  ];

  const restoreEffect = (
    row: EffectRow & { index: number },
  ): RestoredEffect & { shrunk: ShrunkEffect | null } => {
    const groupRows = groups
      .findRows("effect", row.index)
      .map((group) => ({ ...group, grade: toNullable(group.grade) }));
    const weights = groupRows.map(({ weight }) => weight);
    if (row.options === NONE) {
      const listSteps = (): ArithmeticStep[] =>
        steps
          .findRows("effect", row.index)
          .map(({ label, value }) => ({ ...packed.stepLabels[label], value }));
      return { groups: groupRows, derive: () => ({ weights, steps: listSteps() }), shrunk: null };
    }
    const raw = { ...row, span: SPANS[row.span], groups: [], mix: weights };
    const shrunk = new ShrunkEffect(raw, row.signal, packed.shrinkageOptions[row.options]);
    return { groups: groupRows, derive: () => shrunk.derive(), shrunk };
  };

  return ({ unit, span, year, grade }) => {
    const rows = effects.findRows("unit", unit);
    const match = rows.find(
      (row) => SPANS[row.span] === span && toNullable(row.year) === year && toNullable(row.grade) === grade,
    );
    if (match) return restoreEffect(match);
    if (span !== "to-date" || year === null || !variances) return null;

    const annual = rows.filter((row) => row.year <= year).map(restoreEffect);
    const years = selectWindow(computeYearResults(annual.flatMap(({ shrunk }) => shrunk ?? [])), windowYears);
    if (years.at(-1)?.year !== year) return null;
    return {
      groups: annual
        .filter(({ shrunk }) => (shrunk?.year ?? NONE) >= years[0].year)
        .flatMap((effect) => effect.groups),
      derive: () => new ToDateEffect(years, variances).derive(),
    };
  };
}
