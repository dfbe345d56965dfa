import { formatDecimal } from "./format.ts";

/** `value` as `formatDecimal` displays it. */
export function roundAsDisplayed(value: number, digits = 2): number {
  return Number(formatDecimal(value, digits).replace("−", "-").replaceAll(",", ""));
}

/** Rounds `values` by largest remainder, so that they add up to `total` as it is displayed. */
export function roundToTotal(values: readonly number[], total: number, digits: number): number[] {
  const scale = 10 ** digits;
  const units = values.map((value) => Math.floor(value * scale));
  const shortfall = Math.round(roundAsDisplayed(total, digits) * scale) - units.reduce((a, b) => a + b, 0);
  const getRemainder = (index: number): number => values[index] * scale - units[index];
  const order = [...values.keys()].sort((a, b) => getRemainder(b) - getRemainder(a));
  order.forEach((index, rank) => {
    units[index] += Math.ceil((shortfall - rank) / values.length);
  });
  return units.map((unitCount) => unitCount / scale);
}
