import { ChalklineError } from "../../errors/index.ts";
import { formatTestLabel, MISSING, type Panel, toNullableGrade } from "../../panel/index.ts";
import type { AchievementLevel, ProjectionTarget } from "./details.ts";
import type { TestDistribution } from "./normal-scores.ts";
import type { ProjectionSettings } from "./settings.ts";

/** The score file's column of achievement levels. */
const LEVEL_COLUMN = "achievement_level";

/** The test's levels from the lowest: those of `cutScores` if it has any entry, else those that label its scores. */
export function listLevels(
  { scores }: Panel,
  test: TestDistribution,
  { cutScores }: ProjectionSettings,
): AchievementLevel[] {
  const grade = toNullableGrade(scores.grade[test.rows[0]]);
  const cutByName = new Map(
    cutScores.filter((cut) => cut.grade === grade).map(({ level, score }) => [level, score]),
  );
  const column = scores.attributes.get(LEVEL_COLUMN);
  if (cutScores.length === 0 && column?.kind === "factor")
    for (const row of test.rows) {
      if (column.codes[row] === MISSING) continue;
      const name = column.labels[column.codes[row]];
      cutByName.set(name, Math.min(scores.score[row], cutByName.get(name) ?? Infinity));
    }
  return Array.from(cutByName, ([name, score]) => ({ name, score })).sort((a, b) => a.score - b.score);
}

/** The score to reach on `test`, which must lie within its scores. */
export function chooseCutScore(
  panel: Panel,
  test: TestDistribution,
  settings: ProjectionSettings,
): Pick<ProjectionTarget, "cutScore" | "level" | "levels"> {
  const { year, grade } = panel.scores;
  const label = formatTestLabel(settings.subject, toNullableGrade(grade[test.rows[0]]), year[test.rows[0]]);
  const levels = listLevels(panel, test, settings);
  const level =
    settings.cutScore === null
      ? levels.find(({ name }) => name.toLowerCase() === settings.level.toLowerCase())
      : undefined;
  const cutScore = settings.cutScore ?? level?.score;
  if (cutScore === undefined)
    throw new ChalklineError(
      "INVALID_SETTINGS",
      levels.length > 0
        ? `level="${settings.level}" is not a level of ${label}. Its levels are: ${levels.map(({ name }) => name).join(", ")}.`
        : `There is no cut score for ${label}. Give cutScore with grade, or cutScores, or a score file with the column ${LEVEL_COLUMN}.`,
    );
  const [min, max] = [test.values[0], test.values[test.values.length - 1]];
  if (cutScore <= min || cutScore > max)
    throw new ChalklineError(
      "INVALID_SETTINGS",
      `The cut score ${cutScore} does not divide the scores of ${label}, which run from ${min} to ${max}.`,
    );
  return { cutScore, level: level?.name ?? null, levels };
}

/** The target level above the one that `score` has on the present test, or the top one. Undefined if names differ. */
export function findNextLevel(
  score: number,
  presentLevels: readonly AchievementLevel[],
  targetLevels: readonly AchievementLevel[],
): AchievementLevel | undefined {
  if (Number.isNaN(score)) return undefined;
  const next = presentLevels.find((level) => level.score > score) ?? presentLevels.at(-1);
  return targetLevels.find(({ name }) => name === next?.name);
}
