import { sumBy } from "../../statistics/index.ts";
import type { Derivation, FittedEffect } from "./model-fit.ts";
import { computeGrowth, type ScoreBlock, type ScoreGroup } from "./score-block.ts";

const ISOLATED_TEACHER_REASON =
  "Nothing in the data links this teacher to any other, so there is no one to compare with.";

/**
 * With fixed effects for tests or schools, teachers can be compared only along a chain of teachers who share a
 * test or school. These are the connected components of that graph.
 */
export class ConnectedSets {
  /** By teacher code, counted from 1. */
  private readonly setByTeacher: Int32Array;
  private readonly sizes = [0];
  private readonly linkedBy: string;

  constructor(
    { unit, sample }: ScoreBlock,
    levels: Int32Array,
    levelCount: number,
    linkedBy: "test" | "school",
  ) {
    const teachers = sample.panel.ids.teachers.length;
    const parents = new Int32Array(teachers + levelCount).map((_, node) => node);
    const findRoot = (node: number): number => {
      while (parents[node] !== node) node = parents[node] = parents[parents[node]];
      return node;
    };
    for (let i = 0; i < unit.length; i++)
      if (i === 0 || unit[i] !== unit[i - 1] || levels[i] !== levels[i - 1])
        parents[findRoot(unit[i])] = findRoot(teachers + levels[i]);

    this.linkedBy = linkedBy;
    this.setByTeacher = new Int32Array(teachers);
    const setByRoot = new Int32Array(parents.length);
    for (let i = 0; i < unit.length; i++) {
      if (this.setByTeacher[unit[i]] > 0) continue;
      const set = (setByRoot[findRoot(unit[i])] ||= this.sizes.push(0) - 1);
      this.setByTeacher[unit[i]] = set;
      this.sizes[set]++;
    }
  }

  get notes(): string[] {
    const count = this.sizes.length - 1;
    if (count === 1) return [];
    return [
      `The teachers fall into ${count} sets that share no ${this.linkedBy}. ` +
        "Each teacher is compared and ranked only within their own set.",
    ];
  }

  /** Shifts predictions so that growth averages 0 over each set's students. */
  centre(groups: readonly ScoreGroup[]): void {
    for (const members of Map.groupBy(groups, ({ unit }) => this.setByTeacher[unit]).values()) {
      const students = sumBy(members, (group) => group.students);
      const shift = sumBy(members, (group) => group.students * computeGrowth(group)) / students;
      for (const { block, start, end } of members)
        for (let i = start; i < end; i++) block.predicted[i] += shift;
    }
  }

  assignSet(effect: FittedEffect): FittedEffect {
    const set = this.setByTeacher[effect.unit];
    const connectedSet = this.sizes.length > 2 ? set : null;
    const isIsolated = this.sizes[set] === 1;
    if (!isIsolated && connectedSet === null) return effect;
    const { groups } = effect;
    if (!isIsolated) return { ...effect, groups, connectedSet, derive: () => effect.derive() };
    const nullValues = { raw: null, rawSe: null, estimate: null, se: null, reliability: null };
    const derive = (): Derivation => ({ weights: groups.map(() => 0), steps: [] });
    return { ...effect, ...nullValues, groups, connectedSet, withheld: ISOLATED_TEACHER_REASON, derive };
  }
}
