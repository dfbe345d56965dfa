import { parseName } from "./labels.ts";

/** In the order of SGP's term numbers. */
const SEASONS = ["fall", "winter", "spring", "summer"];
const SEASON_ALIASES = new Map([
  ...["autumn", "boy", "beginning of year"].map((alias) => [alias, "fall"] as const),
  ...["moy", "middle of year"].map((alias) => [alias, "winter"] as const),
  ...["eoy", "end of year"].map((alias) => [alias, "spring"] as const),
  ...SEASONS.flatMap((season, i) => [[season, season] as const, [String(i + 1), season] as const]),
]);
const SEASON_FIRST = /^(fall|autumn|winter|spring|summer)[\s_,-]*(\d.*)$/i;
const SEASON_LAST = /^(.*\d)[\s_,-]*(fall|autumn|winter|spring|summer)$/i;
const NUMBERED_TERM = /^(\d{4}(?:[_-]\d{2,4})?)\.([1-4])$/;

/** Splits `Spring 2021-2022`, `2022 Spring` or SGP's `2021_2022.3`. Other text is returned as the year. */
export function splitYearAndTerm(text: string): { year: string; term: string | null } {
  const [, term, year] = SEASON_FIRST.exec(text) ?? [];
  const [, leadingYear, trailingTerm] = SEASON_LAST.exec(text) ?? NUMBERED_TERM.exec(text) ?? [];
  return {
    year: year ?? leadingYear ?? text,
    term: SEASON_ALIASES.get((term ?? trailingTerm)?.toLowerCase()) ?? null,
  };
}

/** A season, or any other label in lower case. Null for a year with no term. */
export function parseTerm(text: string): string | null {
  const label = parseName(text).toLowerCase();
  const season = SEASON_ALIASES.get(label) ?? splitYearAndTerm(label).term;
  return season ?? (/^\d{4}(?:[_-]\d{2,4})?$/.test(label) ? null : label);
}

/** Fall is August to November, and winter December to February. Summer retests count as spring. */
export function getTermOfDate(isoDate: string): string {
  const month = Number(isoDate.slice(5, 7));
  if (month >= 3 && month <= 7) return "spring";
  return month >= 8 && month <= 11 ? "fall" : "winter";
}
