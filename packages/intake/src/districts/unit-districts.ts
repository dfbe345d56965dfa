import type { Panel, UnitKind } from "@chalkline/estimation/internal";
import { getPanelTables } from "../assemble/panel-tables.ts";
import { getLabels } from "../assemble/table.ts";
import { computeDistrictByCode, getIdColumns } from "./row-districts.ts";

/** By code, the district of each unit. Null where the files give none, or several. */
export function getUnitDistricts(panel: Panel, kind: UnitKind): (string | null)[] {
  const tables = getPanelTables(panel);
  const districts = getLabels(tables.get("scores"), "district_id");
  if (kind === "district") return [...districts];
  const districtByCode = computeDistrictByCode(
    getIdColumns(tables, `${kind}_id`),
    panel.ids[`${kind}s`].length,
  );
  return Array.from(districtByCode, (district) => districts[district] ?? null);
}
