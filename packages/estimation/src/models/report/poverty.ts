import type { Panel } from "../../panel/index.ts";

/**
 * Maps a score row to 1 if its student is on free or reduced lunch, 0 if not, and NaN if the cell is empty.
 * Returns null if the panel has no `frl` column.
 */
export function createPovertyLookup({ scores }: Panel): ((row: number) => number) | null {
  const frl = scores.attributes.get("frl");
  if (frl?.kind !== "factor") return null;
  const values = frl.labels.map((label) => Number(label === "yes"));
  return (row) => (frl.codes[row] < 0 ? NaN : values[frl.codes[row]]);
}
