import { LEVEL_COLOURS } from "../colours.ts";
import { formatCount, formatList, formatNumber, formatPlural } from "../format.ts";
import type { Estimate, Level, LevelRule } from "../types.ts";

interface LevelWording {
  readonly label: string;
  /** Tells the levels apart without colour. */
  readonly mark: string;
  readonly colour: string;
  readonly meaning: string;
}

export const LEVELS: Record<Level, LevelWording> = {
  WELL_BELOW: {
    label: "Well below",
    mark: "▼▼",
    colour: LEVEL_COLOURS.WELL_BELOW,
    meaning: "Students grew less than expected, and the evidence for that is strong.",
  },
  BELOW: {
    label: "Below",
    mark: "▼",
    colour: LEVEL_COLOURS.BELOW,
    meaning: "Students probably grew less than expected, but the evidence is not strong.",
  },
  EXPECTED: {
    label: "As expected",
    mark: "●",
    colour: LEVEL_COLOURS.EXPECTED,
    meaning: "Students grew about as much as expected, as far as the tests can tell.",
  },
  ABOVE: {
    label: "Above",
    mark: "▲",
    colour: LEVEL_COLOURS.ABOVE,
    meaning: "Students probably grew more than expected, but the evidence is not strong.",
  },
  WELL_ABOVE: {
    label: "Well above",
    mark: "▲▲",
    colour: LEVEL_COLOURS.WELL_ABOVE,
    meaning: "Students grew more than expected, and the evidence for that is strong.",
  },
};

export const LEVEL_ORDER = Object.keys(LEVELS) as Level[];

type LevelledEstimate = Pick<Estimate, "lower" | "upper" | "rawSe"> & { readonly level: Level };

const WEAKER_LEVEL: Partial<Record<Level, Level>> = { WELL_ABOVE: "ABOVE", WELL_BELOW: "BELOW" };

/** The sentence for a level. Under any `LevelRule`, it says "probably" or "about" only if the interval includes 0. */
export function describeLevel({ level, lower, upper }: LevelledEstimate): string {
  const isAbove = (lower ?? 0) > 0;
  if (!isAbove && (upper ?? 0) >= 0) return LEVELS[WEAKER_LEVEL[level] ?? level].meaning;
  if (level in WEAKER_LEVEL) return LEVELS[level].meaning;
  return `Students grew ${isAbove ? "more" : "less"} than expected, but not by enough to reach the next level.`;
}

/** Explains how `rule` departs from the default for this estimate, or returns null if it does not. */
export function describeLevelRule({ rawSe }: LevelledEstimate, rule: LevelRule): string | null {
  const { levelBasis, levelCut, outerLevelCut } = rule;
  const sentences = [
    levelBasis === "RAW" &&
      rawSe !== null &&
      "This level judges the result as measured, before any pull toward the average. The range and the chance come after that pull, so they are more cautious.",
    (levelCut !== 1 || outerLevelCut !== 2) &&
      `These results change level at ${formatNumber(levelCut)} and ${formatNumber(outerLevelCut)} standard errors from expected, in place of the usual 1 and 2.`,
  ];
  return sentences.filter(Boolean).join(" ") || null;
}

/** Counts `estimates` by level, highest first, with the labels that their rows show. */
export function summariseLevels(estimates: readonly Pick<Estimate, "level">[]): string {
  const levels = estimates.flatMap(({ level }) => level ?? []);
  const parts = LEVEL_ORDER.toReversed().flatMap((level) => {
    const count = levels.filter((each) => each === level).length;
    return count === 0 ? [] : `${formatCount(count)} ${LEVELS[level].label.toLowerCase()}`;
  });
  return levels.length === 0
    ? "No results."
    : `${formatPlural(levels.length, "result")}: ${formatList(parts)}.`;
}
