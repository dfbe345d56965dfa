import type { Period, Span } from "../types.ts";

/** A span and year as a reader asked for them, such as in a query string. Either may be absent or invalid. */
type RequestedPeriod = Readonly<Partial<Record<string, string>>>;

const SPAN_PREFERENCE: readonly Span[] = ["TO_DATE", "ALL", "YEAR"];

/** The periods that rest on the most years come first, and then the latest. */
export function orderPeriods<Item extends Period>(periods: readonly Item[]): Item[] {
  const getRank = ({ span }: Period): number => SPAN_PREFERENCE.indexOf(span);
  return periods.toSorted((a, b) => getRank(a) - getRank(b) || (b.year ?? 0) - (a.year ?? 0));
}

export function sortDistinct(values: readonly (number | null)[]): number[] {
  return [...new Set(values)].filter((value) => value !== null).sort((a, b) => a - b);
}

/** The requested period, else the latest of the requested span, else the first by `orderPeriods`. */
export function choosePeriod(periods: readonly Period[], requested: RequestedPeriod): Period {
  const ordered = orderPeriods(periods);
  const ofSpan = ordered.filter(({ span }) => span === (requested.span ?? ordered[0].span));
  return ofSpan.find(({ year }) => String(year) === requested.year) ?? ofSpan.at(0) ?? ordered[0];
}

/** The requested year if `years` has it, or else the last of `years`. */
export function chooseYear(years: readonly number[], requested: RequestedPeriod): number {
  return years.find((year) => String(year) === requested.year) ?? years[years.length - 1];
}
