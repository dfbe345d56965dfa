import { cache } from "react";
import { slugify } from "./table-data.ts";

/** Mutable state of one request. `Page` renders before the tables in it, which read the title that it sets. */
export const getPageState = cache((): { title: string } => ({ title: "" }));

/** A CSV file's name: the page's title, then `parts`, without any that the title already has. */
export function buildDownloadName(parts: readonly string[]): string {
  const pageSlug = slugify(getPageState().title);
  const added = parts.map(slugify).filter((slug) => !`-${pageSlug}-`.includes(`-${slug}-`));
  return `${[pageSlug, ...added].filter(Boolean).join("-")}.csv`;
}
