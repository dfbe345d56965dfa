import { readFileSync } from "node:fs";
import {
  buildSchema,
  findBreakingChanges,
  isInputObjectType,
  isIntrospectionType,
  isObjectType,
  lexicographicSortSchema,
  printSchema,
  validateSchema,
} from "graphql";
import { Query, Resolver } from "type-graphql";
import { expect, test } from "vitest";
import { MODULES } from "./modules.ts";
import { createSchema } from "../core/api/schema.ts";

const resolvers = MODULES.flatMap(({ resolvers }) => resolvers);
const schema = createSchema(resolvers);
const committed = readFileSync(new URL("../../schema.graphql", import.meta.url), "utf8");

test("the schema is valid, and breaks nothing of the committed one", () => {
  expect(validateSchema(schema)).toEqual([]);
  expect(findBreakingChanges(buildSchema(committed), schema)).toEqual([]);
});

test("the committed schema is current (npm run schema -w apps/server)", () => {
  expect(committed).toBe(`${printSchema(lexicographicSortSchema(schema))}\n`);
});

test("every type, field and argument is described", () => {
  const parts = Object.values(schema.getTypeMap())
    .filter((type) => !isIntrospectionType(type))
    .flatMap((type) => {
      const fields = isObjectType(type) || isInputObjectType(type) ? Object.values(type.getFields()) : [];
      const members = fields.flatMap((field) => [field, ...(field.args ?? [])]);
      return [type, ...members].map(({ name, description }) => ({
        name: `${type.name} ${name}`,
        description,
      }));
    });
  expect(parts.length).toBeGreaterThan(1000);
  expect(parts.filter(({ description }) => !description).map(({ name }) => name)).toEqual([]);
});

test("a root field with no policy fails the build", () => {
  @Resolver()
  class ResolverWithoutPolicy {
    @Query(() => String)
    secret() {
      return "";
    }
  }
  expect(() => createSchema([...resolvers, ResolverWithoutPolicy])).toThrow("Query.secret has no policy.");
});
