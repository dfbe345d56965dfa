import { graphql, printType } from "graphql";
import { Arg, buildSchemaSync, Query, Resolver } from "type-graphql";
import { expect, test } from "vitest";
import * as z from "zod";
import { createInputType, createOutputType } from "./zod-types.ts";

const point = z.object({ x: z.number().describe("Across.") }).meta({ id: "Point", description: "A point." });
const shape = z.object({
  name: z.string().describe("Its name."),
  sides: z.int().default(3).describe("Its sides."),
  fill: z.enum(["half-full", "3d"]).nullable().default(null).describe("Its fill."),
  centre: point.nullable().default(null).describe("Its centre."),
  corners: z.array(point).default([]).describe("Its corners."),
  grid: z.array(z.array(z.number().nullable())).default([]).describe("Its cells."),
});
const Shape = createOutputType(shape, "Shape", "A shape.");
const ShapeInput = createInputType(shape, "Shape", "A shape.");

@Resolver()
class Shapes {
  @Query(() => Shape)
  echo(@Arg("shape", () => ShapeInput) input: unknown) {
    return shape.parse(input);
  }
}

const schema = buildSchemaSync({ resolvers: [Shapes] });
const listFields = (name: string) =>
  printType(schema.getType(name)!)
    .match(/^ {2}\w+: .*$/gm)!
    .map((line) => line.trim());

test("an output has every field, and an input may leave out those with defaults", () => {
  expect(listFields("Shape")).toEqual([
    "name: String!",
    "sides: Int!",
    "fill: ShapeFill",
    "centre: Point",
    "corners: [Point!]!",
    "grid: [[Float]]!",
  ]);
  expect(listFields("ShapeInput")).toEqual([
    "name: String!",
    "sides: Int",
    "fill: ShapeFill",
    "centre: PointInput",
    "corners: [PointInput!]",
    "grid: [[Float]]",
  ]);
  expect(printType(schema.getType("ShapeInput")!)).toContain("Its sides. Default: 3.");
});

test("values pass in and out, with enums under their GraphQL names", async () => {
  const source = `{ echo(shape: { name: "a", fill: HALF_FULL, corners: [{ x: 1 }] }) { sides fill corners { x } } }`;
  expect(await graphql({ schema, source })).toEqual({
    data: { echo: { sides: 3, fill: "HALF_FULL", corners: [{ x: 1 }] } },
  });
});

test("a schema with no GraphQL form, or a name that is taken, fails at once", () => {
  expect(() => createOutputType(z.object({ a: z.union([z.string(), z.array(z.int())]) }), "Either")).toThrow(
    "EitherA is a union",
  );
  expect(() => createOutputType(z.object({ a: z.record(z.string(), z.int()) }), "Table")).toThrow(
    "no GraphQL type",
  );
  expect(() => createOutputType(z.object({ y: z.int() }), "Point")).toThrow(
    "Two different types are named Point",
  );
});
