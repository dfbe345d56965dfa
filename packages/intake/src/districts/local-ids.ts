import { ChalklineError, MISSING, USABLE } from "@chalkline/estimation/internal";
import { mergeBatches } from "../assemble/merge.ts";
import { buildTextCells } from "../assemble/record-batch.ts";
import { getReasonCode } from "../assemble/reasons.ts";
import { convertToBatch, getLabels, type Tables } from "../assemble/table.ts";
import { createFileError } from "../diagnostics/file-error.ts";
import {
  computeDistrictByCode,
  type IdColumn,
  getIdColumns,
  type LocalField,
  MULTIPLE_DISTRICTS,
} from "./row-districts.ts";

const SEPARATOR = ":";

/** Rewrites each id as `district:id`. One that already has that form, from an earlier version, stays. */
export function qualifyLocalIds(
  tables: Tables,
  fields: readonly LocalField[],
  districtIds: readonly string[],
  files: readonly string[],
): Tables {
  if (districtIds.some((id) => id.includes(SEPARATOR))) {
    throw new ChalklineError("INVALID_INPUT", `With local ids, a district_id cannot contain "${SEPARATOR}".`);
  }
  const replaced = new Map(
    [...tables].map(([role, table]) => [role, new Map(convertToBatch(table).columns)]),
  );
  for (const field of fields) {
    const columns = getIdColumns(tables, field);
    const ids = getLabels(columns[0]?.table, field);
    const districtByCode = computeDistrictByCode(columns, ids.length);
    const localIds = new Map<number, string>();
    const getLocalId = (code: number, district: number): string =>
      localIds.getOrInsertComputed(district * ids.length + code, () => {
        const prefix = districtIds[district] + SEPARATOR;
        return ids[code].startsWith(prefix) ? ids[code] : prefix + ids[code];
      });
    for (const column of columns) {
      const cells = buildTextCells(column.table.length, (row) => {
        const code = column.codes[row];
        if (code === MISSING) return null;
        const rowDistrict = column.districts?.[row] ?? MISSING;
        const district = rowDistrict === MISSING ? districtByCode[code] : rowDistrict;
        if (district === MULTIPLE_DISTRICTS) return setAsideRowWithoutDistrict(column, row, field, files);
        return district === MISSING ? ids[code] : getLocalId(code, district);
      });
      replaced.get(column.role)?.set(field, cells);
    }
  }
  return mergeBatches(
    new Map(
      [...tables].map(([role, table]) => [role, [{ ...table, columns: replaced.get(role) ?? new Map() }]]),
    ),
  );
}

/** For a row whose id belongs to several districts, and which does not say its own. */
function setAsideRowWithoutDistrict(
  { table, districts }: IdColumn,
  row: number,
  field: LocalField,
  files: readonly string[],
): null {
  if (districts === undefined) {
    throw createFileError(
      { file: files[table.file[row]], line: table.line[row], column: field },
      "ids are local and this one is used in several districts, so the file needs a district_id column.",
    );
  }
  if (table.setAside[row] === USABLE) table.setAside[row] = getReasonCode("incomplete row");
  return null;
}
