import { type Panel, UNIT_KIND_DEFINITIONS, UNIT_KINDS } from "@chalkline/estimation/internal";
import { getUnitDistricts } from "@chalkline/intake/internal";
import { computePseudonym } from "../../core/access/pseudonyms.ts";
import type { Unit } from "../../platform/database/prisma.ts";

export function buildUnitRows(panel: Panel, pseudonymKey: Uint8Array): Unit[] {
  return UNIT_KINDS.flatMap((kind) =>
    getUnitDistricts(panel, kind).map((districtId, code) => {
      const { getIds, getNames } = UNIT_KIND_DEFINITIONS[kind];
      const unitId = getIds(panel)[code];
      const key = computePseudonym(pseudonymKey, kind, unitId);
      return { key, kind, unitId, name: getNames(panel)[code], districtId };
    }),
  );
}
