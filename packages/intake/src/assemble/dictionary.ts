import { MISSING } from "@chalkline/estimation/internal";
import type { FieldKind } from "../fields/fields.ts";

type Labels = readonly (string | null)[];

export interface Dictionary {
  readonly labels: readonly string[];
  /** Maps each input list to its new codes, indexed by old code + 1 so that MISSING (-1) has an entry. */
  readonly recodings: ReadonlyMap<Labels, Int32Array>;
}

function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** Shorter ids first, so that numbers stand in their natural order, in which most files already have them. */
function compareLengthThenText(a: string, b: string): number {
  return a.length - b.length || compareText(a, b);
}

/** Spellings of one category share a key: `White` and `WHITE`, or `F` and `Female`. */
function getCategoryKeyFunction(kind: FieldKind): ((label: string) => string) | undefined {
  if (kind === "gender") return (label) => label.toLowerCase().replace(/^(?:(f)emale|(m)ale)$/, "$1$2");
  return kind === "category" || kind === "any" ? (label) => label.toLowerCase() : undefined;
}

/** One sorted dictionary from many, so that a code depends on the set of labels alone. */
export function mergeDictionaries(kind: FieldKind, labelLists: readonly Labels[]): Dictionary {
  const lists = [...new Set(labelLists)];
  const all = ([] as (string | null)[]).concat(...lists) as string[];
  const getKey = getCategoryKeyFunction(kind);
  const keys = getKey === undefined ? all : all.map((label) => label && getKey(label));
  const compare = kind === "id" ? compareLengthThenText : compareText;
  // Both lists are made at full length, since growing them to a state's students takes longer than the sort.
  const order = new Array<number>(all.length);
  let count = 0;
  for (let i = 0; i < all.length; i++) if (all[i] !== null) order[count++] = i;
  order.length = count;
  order.sort((a, b) => compare(keys[a], keys[b]) || compareText(all[a], all[b]));

  const labels = new Array<string>(count);
  const codes = new Int32Array(all.length).fill(MISSING);
  let code = -1;
  for (let i = 0; i < order.length; i++) {
    if (i === 0 || keys[order[i]] !== keys[order[i - 1]]) labels[++code] = all[order[i]];
    codes[order[i]] = code;
  }
  labels.length = code + 1;

  let offset = 0;
  const recodings = lists.map((list) => {
    const recoding = new Int32Array(list.length + 1).fill(MISSING, 0, 1);
    recoding.set(codes.subarray(offset, (offset += list.length)), 1);
    return [list, recoding] as const;
  });
  return { labels, recodings: new Map(recodings) };
}
