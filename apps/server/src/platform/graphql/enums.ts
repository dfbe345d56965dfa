import "reflect-metadata";
import { registerEnumType } from "type-graphql";

/** `well-below` and `wellBelow` both become `WELL_BELOW`. */
function toEnumMemberName(value: string): string {
  return value
    .replace(/([a-z])([A-Z])/g, "$1_$2")
    .replace(/[^a-z\d]+/gi, "_")
    .replace(/^(?=\d)/, "_")
    .toUpperCase();
}

const registered = new Map<string, Record<string, string>>();

/** Registers a GraphQL enum, idempotently. Resolvers receive and return `values`, not the member names. */
export function registerEnum(
  name: string,
  values: readonly string[],
  description?: string,
): Record<string, string> {
  const members = Object.fromEntries(values.map((value) => [toEnumMemberName(value), value]));
  const existing = registered.get(name);
  if (existing) {
    if (JSON.stringify(existing) === JSON.stringify(members)) return existing;
    throw new Error(`Two different enums are named ${name}.`);
  }
  registerEnumType(members, { name, description });
  registered.set(name, members);
  return members;
}
