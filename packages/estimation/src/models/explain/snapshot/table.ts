import { decodeDeltas, encodeDeltas } from "./row-codes.ts";

/** Rows of numbers, stored by column. An `Int32Array` holds deltas. */
export type PackedTable<Row> = Record<keyof Row, Int32Array | Float64Array>;

export function packTable<Row extends Record<keyof Row, number>>(rows: readonly Row[]): PackedTable<Row> {
  const columns = (Object.keys(rows.at(0) ?? {}) as (keyof Row)[]).map((name) => {
    const values = new Float64Array(rows.length);
    let isInteger = true;
    for (let i = 0; i < rows.length; i++) {
      values[i] = rows[i][name];
      isInteger &&= (values[i] | 0) === values[i];
    }
    return [name, isInteger ? encodeDeltas(values) : values];
  });
  return Object.fromEntries(columns) as PackedTable<Row>;
}

/** Reads the rows of a `PackedTable` on demand. */
export class Table<Row extends Record<keyof Row, number>> {
  private readonly columns: ReadonlyMap<keyof Row, Int32Array | Float64Array>;

  constructor(packed: PackedTable<Row>) {
    this.columns = new Map(
      (Object.keys(packed) as (keyof Row)[]).map((name) => {
        const column = packed[name];
        return [name, column instanceof Int32Array ? decodeDeltas(column) : column];
      }),
    );
  }

  /** The rows whose column `name` equals `value`, each with its index. */
  findRows(name: keyof Row, value: number): (Row & { readonly index: number })[] {
    const column = this.columns.get(name) ?? new Int32Array();
    const rows = [];
    for (let index = column.indexOf(value); index >= 0; index = column.indexOf(value, index + 1)) {
      const cells = Array.from(this.columns, ([columnName, values]) => [columnName, values[index]]);
      rows.push({ ...(Object.fromEntries(cells) as Row), index });
    }
    return rows;
  }
}
