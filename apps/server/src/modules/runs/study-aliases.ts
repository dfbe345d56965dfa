import type { Panel } from "@chalkline/estimation/internal";
import { computePseudonym, type IdKind } from "../../core/access/pseudonyms.ts";

/*
 * A study never sees a person's id. It runs on aliases such as ⟦teachers 012⟧, which stand for an index in
 * the panel's dictionary, so its result and digest are the same in every store. Whatever the study then
 * puts in a label or a sentence, each viewer gets it with their own names filled in.
 */

/** Units of a ratings file may be teachers, so they are treated as such. */
const KINDS = {
  teachers: "teacher",
  ratedUnits: "teacher",
  classes: "class",
  students: "student",
} as const satisfies Record<string, IdKind>;

type Dictionary = keyof typeof KINDS;

const ALIAS_PREFIX = "⟦";
const ALIAS = /⟦(\w+) (\d+)⟧/g;

/** A student's id stays in the column file, so only the pseudonym is kept. */
export type AliasEntry = readonly [alias: string, pseudonym: string, id: string | null];

export function replaceIdsWithAliases(panel: Panel): Panel {
  const aliases = (Object.keys(KINDS) as Dictionary[]).map((dictionary) => {
    const { length } = panel.ids[dictionary];
    const width = String(length).length;
    return [
      dictionary,
      Array.from({ length }, (_, code) => `⟦${dictionary} ${String(code).padStart(width, "0")}⟧`),
    ];
  });
  return {
    ...panel,
    ids: { ...panel.ids, ...(Object.fromEntries(aliases) as Record<Dictionary, string[]>) },
    teacherNames: panel.teacherNames.map(() => null),
  };
}

/** An alias in a caller's settings could come back filled in, and so tell the order of the real ids. */
export function containsAlias(text: string): boolean {
  return text.includes(ALIAS_PREFIX);
}

export function stripAliases(text: string): string {
  return text.replace(ALIAS, (_, dictionary: Dictionary) => `(a ${KINDS[dictionary]})`);
}

export function buildAliasTable(json: string, panel: Panel, pseudonymKey: Uint8Array): AliasEntry[] {
  const found = new Map([...json.matchAll(ALIAS)].map((match) => [match[0], match]));
  return [...found.values()].map(([alias, dictionary, code]) => {
    const kind = KINDS[dictionary as Dictionary];
    const id = panel.ids[dictionary as Dictionary][Number(code)];
    return [alias, computePseudonym(pseudonymKey, kind, id), kind === "student" ? null : id];
  });
}

/** The result with ids or pseudonyms in place of its aliases. */
export function resolveAliases(result: unknown, aliasTable: readonly AliasEntry[], byName: boolean): unknown {
  if (aliasTable.length === 0) return result;
  const labels = new Map(
    aliasTable.map(([alias, pseudonym, id]) => [alias, (byName ? id : null) ?? pseudonym]),
  );
  const substituteAliases = (text: string): string =>
    text.replace(ALIAS, (alias) => labels.get(alias) ?? alias);
  const getSortKey = (item: unknown): string =>
    (typeof item === "object" && item !== null ? Object.values(item) : [item])
      .filter((value): value is string => typeof value === "string" && containsAlias(value))
      .map(substituteAliases)
      .join();

  const visit = (value: unknown): unknown => {
    if (typeof value === "string") return substituteAliases(value);
    if (typeof value !== "object" || value === null) return value;
    if (!Array.isArray(value)) {
      return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, visit(field)]));
    }
    if (byName) return value.map(visit);
    // A list of units is in the order of their real ids, at least among ties, so it goes by pseudonym.
    return value
      .map((item: unknown) => ({ item, key: getSortKey(item) }))
      .sort((a, b) => Number(a.key > b.key) - Number(a.key < b.key))
      .map(({ item }) => visit(item));
  };
  return visit(result);
}
