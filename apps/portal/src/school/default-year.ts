import { sortDistinct } from "@chalkline/reports/selection";
import type { Query } from "../text/url.ts";
import type { Estimate } from "../reports/fragments.ts";

/** `query`, with `year` defaulting to the last year rated in `estimates`, so that a closed school opens on its own. */
export function applyDefaultYear(query: Query, estimates: readonly Estimate[]): Query {
  const years = sortDistinct(estimates.map(({ year, estimate }) => (estimate === null ? null : year)));
  return { year: years.at(-1)?.toString(), ...query };
}
