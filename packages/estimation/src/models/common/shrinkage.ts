import { sumBy, computeVariance } from "../../statistics/index.ts";
import type { EstimateKey, Span } from "../../results/result.ts";
import { createStep, type Derivation, type FittedEffect } from "./model-fit.ts";
import type { ScoreGroup } from "./score-block.ts";

export const NO_SIGNAL = "The data shows no differences between the units compared, beyond chance.";

/** Returns 0 for a `variance` within rounding error of 0, which would otherwise show as an effect of 0 ± 0. */
export function snapToZero(variance: number): number {
  return Math.abs(variance) < 1e-12 ? 0 : variance;
}

/** An unshrunk effect: the sum over its groups of `mix` times growth. */
export interface RawEffect extends EstimateKey {
  readonly students: number;
  readonly raw: number;
  readonly rawSe: number;
  readonly groups: readonly ScoreGroup[];
  readonly mix: readonly number[];
}

export interface ShrinkageResult {
  readonly effects: ShrunkEffect[];
  readonly signal: number;
  readonly noise: number;
}

export interface ShrinkageOptions {
  /** Replaces the variance of the raw effects. */
  readonly spread?: number;
  /** Replace the explanation's descriptions of the raw effect and of the signal. */
  readonly rawDescription?: string;
  readonly signalDescription?: string;
}

/** Empirical Bayes shrinkage of one comparison group, with signal = variance of `raws` − mean sampling variance. */
export function shrinkEffects(raws: readonly RawEffect[], options: ShrinkageOptions = {}): ShrinkageResult {
  const noise = sumBy(raws, ({ rawSe }) => rawSe * rawSe) / raws.length;
  const { spread = computeVariance(raws.map(({ raw }) => raw)) } = options;
  const signal = raws.length > 1 ? snapToZero(spread - noise) : 0;
  return { effects: raws.map((effect) => new ShrunkEffect(effect, signal, options)), signal, noise };
}

/** A state has tens of thousands of these, so `derive` computes the explanation lazily. */
export class ShrunkEffect implements RawEffect, FittedEffect {
  readonly unit: number;
  readonly span: Span;
  readonly year: number | null;
  readonly grade: number | null;
  readonly students: number;
  readonly raw: number;
  readonly rawSe: number;
  readonly groups: readonly ScoreGroup[];
  readonly mix: readonly number[];
  readonly estimate: number | null;
  readonly se: number | null;
  readonly reliability: number | null;
  readonly withheld: string | null;
  readonly connectedSet = null;
  readonly signal: number;
  readonly options: ShrinkageOptions;

  constructor(
    { unit, span, year, grade, students, raw, rawSe, groups, mix }: RawEffect,
    signal: number,
    options: ShrinkageOptions = {},
  ) {
    const reliability = signal > 0 ? signal / (signal + rawSe * rawSe) : null;
    this.unit = unit;
    this.span = span;
    this.year = year;
    this.grade = grade;
    this.students = students;
    this.raw = raw;
    this.rawSe = rawSe;
    this.groups = groups;
    this.mix = mix;
    this.estimate = reliability === null ? null : reliability * raw;
    this.se = reliability === null ? null : Math.sqrt(signal * (1 - reliability));
    this.reliability = reliability;
    this.withheld = reliability === null ? NO_SIGNAL : null;
    this.signal = signal;
    this.options = options;
  }

  derive(): Derivation {
    const { raw, rawSe, reliability, signal } = this;
    const {
      rawDescription = "The students' mean of actual less predicted score.",
      signalDescription = "The variance of all units' effects, less their mean sampling variance.",
    } = this.options;
    const steps = [
      createStep("Unshrunk effect", rawDescription, raw),
      createStep("Sampling variance", "The square of its standard error.", rawSe * rawSe),
      createStep("Signal", signalDescription, signal),
    ];
    if (reliability !== null)
      steps.push(
        createStep("Reliability", "Signal over signal plus sampling variance.", reliability),
        createStep("Estimate", "Reliability times the unshrunk effect.", reliability * raw),
      );
    return { weights: this.mix.map((share) => share * (reliability ?? 0)), steps };
  }
}
