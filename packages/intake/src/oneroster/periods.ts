import { DAY_MILLISECONDS } from "../cells/dates.ts";

/** Days since 1970, from `begin` up to, but without, `end`. */
export interface Period {
  readonly begin: number;
  readonly end: number;
}

export function intersectPeriods(a: Period, b: Period): Period {
  return { begin: Math.max(a.begin, b.begin), end: Math.min(a.end, b.end) };
}

/** From the first beginning to the last end. */
export function computeEnclosingPeriod(periods: readonly Period[]): Period {
  return periods.reduce((a, b) => ({ begin: Math.min(a.begin, b.begin), end: Math.max(a.end, b.end) }));
}

const JULY = 6;

/** School years are taken to turn on 1 July. Undefined for a period with no dates. */
export function inferSchoolYear({ begin, end }: Period): number | undefined {
  const known = [begin, end - 1].filter(Number.isFinite);
  if (known.length === 0) return undefined;
  const middle = new Date(((known[0] + known[known.length - 1]) / 2) * DAY_MILLISECONDS);
  return middle.getUTCFullYear() + (middle.getUTCMonth() >= JULY ? 1 : 0);
}

export function getSchoolYearPeriod(year: number): Period {
  return { begin: Date.UTC(year - 1, JULY) / DAY_MILLISECONDS, end: Date.UTC(year, JULY) / DAY_MILLISECONDS };
}

/** 1 September to 15 June: the default for a date that no file gives. */
export function getDefaultTerm(year: number): Period {
  return {
    begin: Date.UTC(year - 1, 8, 1) / DAY_MILLISECONDS,
    end: Date.UTC(year, 5, 16) / DAY_MILLISECONDS,
  };
}

/** Splits at every `begin` and `end`, and visits each segment with the periods that cover it. */
export function forEachSegment<Item extends Period>(
  periods: readonly Item[],
  visit: (days: number, covering: Item[]) => void,
): void {
  const boundaries = [...new Set(periods.flatMap(({ begin, end }) => [begin, end]))].sort((a, b) => a - b);
  for (let i = 1; i < boundaries.length; i++) {
    const covering = periods.filter(({ begin, end }) => begin <= boundaries[i - 1] && boundaries[i] <= end);
    if (covering.length > 0) visit(boundaries[i] - boundaries[i - 1], covering);
  }
}
