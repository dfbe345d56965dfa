import { type BasicType, ByteWriter, ParquetWriter, schemaFromColumnData } from "hyparquet-writer";
import {
  getFactorLabels,
  type OutputCell,
  type OutputColumn,
  type OutputTable,
  getRowCount,
  getStoredCells,
} from "./output-table.ts";

const GROUP_ROWS = 50_000;

/** The writer takes plain arrays, so only one group of rows is made into those at a time. */
export async function encodeParquet(table: OutputTable): Promise<Uint8Array> {
  const types = table.map(([, column]) => inferParquetType(column));
  const schema = schemaFromColumnData({
    columnData: table.map(([name], i) => ({ name, data: [], type: types[i] })),
  });
  const writer = new ByteWriter();
  const parquet = new ParquetWriter({ writer, schema });
  const length = getRowCount(table);
  for (let start = 0; start < length; start += GROUP_ROWS) {
    const end = Math.min(length, start + GROUP_ROWS);
    const columnData = table.map(([name, column], i) => ({
      name,
      data: getColumnValues(column, types[i], start, end),
    }));
    await parquet.write({ columnData, rowGroupSize: GROUP_ROWS });
  }
  await parquet.finish();
  return new Uint8Array(writer.getBuffer());
}

function isEmpty(cell: OutputCell): boolean {
  return cell == null || (typeof cell === "number" && !Number.isFinite(cell));
}

function inferParquetType(column: OutputColumn): BasicType {
  if (getFactorLabels(column) !== undefined) return "STRING";
  const stored = getStoredCells(column);
  if (stored instanceof Float64Array) return "DOUBLE";
  const cells = stored.slice(0, stored.length);
  const all = (test: (cell: OutputCell) => boolean): boolean => {
    for (let row = 0; row < cells.length; row++) if (!isEmpty(cells[row]) && !test(cells[row])) return false;
    return true;
  };
  if (all((cell) => typeof cell === "number" && cell === (cell | 0))) return "INT32";
  if (all((cell) => typeof cell === "number")) return "DOUBLE";
  return all((cell) => typeof cell === "boolean") ? "BOOLEAN" : "STRING";
}

function getColumnValues(column: OutputColumn, type: BasicType, start: number, end: number): OutputCell[] {
  const cells = getStoredCells(column).slice(start, end);
  const labels = getFactorLabels(column);
  const values: OutputCell[] = [];
  for (let row = 0; row < cells.length; row++) {
    const cell = labels === undefined ? cells[row] : labels[cells[row] as number];
    values.push(isEmpty(cell) ? null : type === "STRING" ? String(cell) : cell);
  }
  return values;
}
