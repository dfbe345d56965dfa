import { type Column, type Frame, MISSING } from "../../panel/column.ts";
import { Random } from "../../statistics/random.ts";

export type Cell = number | string | null;
export type Table = Record<string, Cell[]>;

function toColumn(cells: Cell[]): Column {
  if (!cells.some((cell) => typeof cell === "string"))
    return { kind: "numeric", values: Float64Array.from(cells, (cell) => Number(cell ?? NaN)) };
  const labels = [...new Set(cells.filter((cell) => cell !== null).map(String))].sort();
  const codes = new Map<Cell, number>(labels.map((label, code) => [label, code]));
  return { kind: "factor", labels, codes: Int32Array.from(cells, (cell) => codes.get(cell) ?? MISSING) };
}

export function toFrame(table: Table): Frame {
  const columns = new Map(Object.entries(table).map(([name, cells]) => [name, toColumn(cells)]));
  return { length: Object.values(table)[0].length, columns };
}

export function toTable(rows: Record<string, Cell>[]): Table {
  return Object.fromEntries(Object.keys(rows[0]).map((name) => [name, rows.map((row) => row[name])]));
}

export function toCsv(table: Table): string {
  const columns = Object.values(table);
  const lines = columns[0].map((_, row) => columns.map((cells) => cells[row] ?? "").join(","));
  return [Object.keys(table).join(","), ...lines, ""].join("\n");
}

export function shuffleTable(table: Table, seed: number): Table {
  const order = Object.values(table)[0].map((_, row) => row);
  new Random(seed).shuffle(order);
  return Object.fromEntries(
    Object.entries(table).map(([name, cells]) => [name, order.map((row) => cells[row])]),
  );
}

/**
 * Simulated, unbalanced data with crossed groups a, b and c, and `sub` nested in a. The seed also chooses each
 * effect's spread, often zero, so that many fits end on the boundary.
 */
export function simulateTable(seed: number, rows = 400, levels = [24, 13, 7]): Table {
  const random = new Random(seed);
  const drawEffects = (count: number) => {
    const spread = [0, 0.1, 0.5, 1, 3][random.drawInteger(5)];
    return Array.from({ length: count }, () => random.drawNormal(spread));
  };
  const [ofA, ofB, ofC] = levels.map((count) => ({
    intercept: drawEffects(count),
    x: drawEffects(count),
    t: drawEffects(count),
    f: drawEffects(count),
  }));
  const ofSub = drawEffects(3 * levels[0]);
  const tie = random.drawInteger(3) - 1;
  return toTable(
    Array.from({ length: rows }, () => {
      const [a, b, c] = levels.map((count) => Math.floor(count * random.drawUniform() ** 1.5));
      const [sub, f, h, t] = [3, 3, 2, 5].map((count) => random.drawInteger(count));
      const [x, z] = [random.drawNormal(), random.drawNormal()];
      const byGroup = [ofA, ofB, ofC].map((own, i) => {
        const level = [a, b, c][i];
        const slope = 0.5 * own.x[level] + 0.3 * tie * own.intercept[level];
        return own.intercept[level] + (slope * x + 0.1 * own.t[level] * t + 0.3 * own.f[level] * f) / (i + 1);
      });
      const y = 2 + x - 0.5 * z + 0.2 * t + 0.3 * f * h + ofSub[3 * a + sub] + random.drawNormal();
      return {
        y: byGroup.reduce((total, part) => total + part, y),
        x,
        z,
        t,
        year: 2020 + t,
        income: 5e4 * Math.exp(z / 2),
        gaps: random.drawBoolean(0.1) ? null : random.drawNormal(),
        f: ["high", "low", "mid"][f],
        h: ["no", "yes"][h],
        a: `a${a + 10}`,
        b: `b${b + 10}`,
        c: c + 1,
        sub: `s${sub}`,
      };
    }),
  );
}
