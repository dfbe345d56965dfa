import { ChalklineError } from "@chalkline/estimation/internal";
import {
  defaultFieldResolver,
  getNullableType,
  type GraphQLField,
  introspectionTypes,
  isListType,
  isObjectType,
} from "graphql";
import { splitListIntoTurns } from "./list-turns.ts";

/** The part of the request context that counts resolved values. */
interface ValueCounter {
  valueCount: number;
}

/** A runtime limit, because static cost analysis can only estimate the length of an unpaginated list. */
const MAX_VALUES = 500_000;

export function getResponseSizeError({ valueCount }: ValueCounter): ChalklineError | null {
  if (valueCount <= MAX_VALUES) return null;
  return new ChalklineError(
    "LIMIT_EXCEEDED",
    `An answer can hold ${MAX_VALUES} values. Ask for less, or use the run's \`downloadPath\`.`,
  );
}

/** Wraps the resolver to count values. Past `MAX_VALUES` lists resolve empty, so that execution ends early. */
export function countValues(field: GraphQLField<unknown, ValueCounter>): void {
  const { resolve = defaultFieldResolver } = field;
  if (!isListType(getNullableType(field.type))) {
    field.resolve = (root, args, context, info) => {
      context.valueCount++;
      return resolve(root, args, context, info);
    };
    return;
  }
  field.resolve = (root, args, context, info) => {
    const countList = (list: unknown): unknown => {
      context.valueCount += Array.isArray(list) ? list.length : 1;
      if (context.valueCount > MAX_VALUES) return [];
      return Array.isArray(list) ? splitListIntoTurns(list, info) : list;
    };
    const list: unknown = resolve(root, args, context, info);
    return list instanceof Promise ? list.then(countList) : countList(list);
  };
}

/** Applies `countValues` to the introspection types. All schemas share them, so call it once per process. */
export function countIntrospectionValues(): void {
  for (const field of introspectionTypes
    .filter(isObjectType)
    .flatMap((type) => Object.values<GraphQLField<unknown, ValueCounter>>(type.getFields()))) {
    countValues(field);
    const { resolve = defaultFieldResolver } = field;
    // graphql's own utilities execute introspection queries with no context.
    field.resolve = (root, args, context: ValueCounter | undefined, info) =>
      resolve(root, args, context ?? { valueCount: 0 }, info);
  }
}
