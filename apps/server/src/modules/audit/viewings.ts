import { createPage, type Page, type PageArgs } from "../../platform/graphql/connection.ts";
import type { Disclosure } from "./types.ts";

const VIEWING_MILLISECONDS = 60_000;

/** Merges each entry into the same person's viewing that began within a minute before it. Newest first. */
function groupIntoViewings(entries: readonly Disclosure[]): Disclosure[] {
  const viewings: Disclosure[] = [];
  const latestViewings = new Map<string, Disclosure>();
  for (const entry of entries.toReversed()) {
    const key = JSON.stringify([entry.actor, entry.role, entry.purpose, entry.action]);
    const viewing = latestViewings.get(key);
    if (viewing && entry.time.getTime() - viewing.time.getTime() <= VIEWING_MILLISECONDS) {
      viewing.fields = [...new Set([...viewing.fields, ...entry.fields])];
      viewing.seen = [...new Set([...viewing.seen, ...entry.seen])];
    } else {
      const copy = { ...entry };
      latestViewings.set(key, copy);
      viewings.push(copy);
    }
  }
  return viewings.reverse();
}

/** `entries` are newest first. The cursor is an entry's index, which later reads do not shift. */
export function paginateDisclosures(
  entries: readonly Disclosure[],
  args: PageArgs & { readonly grouped?: boolean | null },
): Page<Disclosure> {
  const rows = args.grouped ? groupIntoViewings(entries) : entries;
  return createPage(args, {
    countRows: () => Promise.resolve(rows.length),
    loadRowsAfter: (after, take) =>
      Promise.resolve(rows.filter(({ index }) => index < (after ?? Infinity)).slice(0, take)),
    getKey: ({ index }) => index,
  });
}
