import { buildPath } from "../text/url.ts";
import type { Estimate } from "./fragments.ts";
import { UNIT_KIND_VIEWS } from "./unit-kinds.ts";

export function getUnitHref({ unitKind, unitId }: Pick<Estimate, "unitKind" | "unitId">): string {
  return UNIT_KIND_VIEWS[unitKind].route + buildPath`/${unitId}`;
}

export function getEstimateHref({ id }: { id: string }): string {
  return buildPath`/estimates/${id}`;
}
