import { labelConnectedComponents } from "../common/grouping.ts";
import type { Formula } from "./formula.ts";
import type { ModelFrame } from "./model-frame.ts";

/** A note for each two crossed factors, both fixed or both random, whose levels do not all connect. */
export function buildConnectivityNotes({ fixed, random }: Formula, frame: ModelFrame): string[] {
  const listMainEffects = (terms: readonly (readonly string[])[]): string[] => [
    ...new Set(terms.filter(({ length }) => length === 1).flat()),
  ];
  const buildNotes = (labels: readonly string[], consequence: string): string[] => {
    const groupings = labels.map((label) => frame.getFactor(label));
    return groupings.flatMap((other, j) =>
      groupings.slice(0, j).flatMap((one, i) => {
        const sets = new Set(labelConnectedComponents(one, other)).size;
        // As many sets as levels means that the other factor is nested in that one.
        if (sets === 1 || sets === Math.min(one.levels, other.levels)) return [];
        return [
          `The levels of ${labels[i]} and ${labels[j]} fall into ${sets} sets that share no rows. ${consequence}`,
        ];
      }),
    );
  };
  return [
    ...buildNotes(
      listMainEffects(fixed.terms).filter((label) => frame.isFactor(label)),
      "Compare their coefficients only within a set.",
    ),
    ...buildNotes(
      listMainEffects(random.map(({ group }) => group)),
      "Between sets, the data cannot tell one's effects from the other's.",
    ),
  ];
}
