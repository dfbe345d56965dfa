import { computeCorrelation, assignQuantileGroups } from "../../statistics/index.ts";
import type { QuartileChange } from "./details.ts";
import type { SchoolsFit } from "./fit.ts";

const QUARTILES = 4;

export interface SubjectCohorts {
  readonly subject: string;
  readonly fits: readonly SchoolsFit[];
}

/** Between each cohort and the next, then between the two subjects in each cohort. */
export function computeQuartileChanges(
  primary: SubjectCohorts,
  other: SubjectCohorts | null,
): QuartileChange[] {
  const betweenCohorts = primary.fits
    .slice(1)
    .flatMap((to, i) => compareQuartiles(primary.subject, primary.fits[i], primary.subject, to));
  if (!other) return betweenCohorts;
  const betweenSubjects = primary.fits.flatMap((from) =>
    other.fits
      .filter(({ year }) => year === from.year)
      .flatMap((to) => compareQuartiles(primary.subject, from, other.subject, to)),
  );
  return [...betweenCohorts, ...betweenSubjects];
}

/** Schools are ranked among those that have both estimates, so that openings and closures change no quartile. */
function compareQuartiles(
  fromSubject: string,
  from: SchoolsFit,
  toSubject: string,
  to: SchoolsFit,
): QuartileChange[] {
  const later = new Map(to.effects.map(({ unit, estimate }) => [unit, estimate]));
  const pairs = from.effects.flatMap(({ unit, estimate }) => {
    const other = later.get(unit) ?? null;
    return estimate === null || other === null ? [] : [[estimate, other]];
  });
  if (pairs.length < QUARTILES) return [];
  const [before, after] = [0, 1].map((side) => pairs.map((pair) => pair[side]));
  const moved = new Array<number>(QUARTILES).fill(0);
  const quartilesAfter = assignQuantileGroups(after, QUARTILES);
  assignQuantileGroups(before, QUARTILES).forEach(
    (quartile, i) => moved[Math.abs(quartile - quartilesAfter[i])]++,
  );
  return [
    {
      between: fromSubject === toSubject ? "cohorts" : "subjects",
      fromSubject,
      fromYear: from.year ?? 0,
      toSubject,
      toYear: to.year ?? 0,
      schools: pairs.length,
      moved,
      correlation: computeCorrelation(before, after) || 0,
    },
  ];
}
