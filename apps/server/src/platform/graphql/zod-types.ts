import "reflect-metadata";
import { GraphQLJSON } from "graphql-scalars";
import { type ClassType, Field, Float, InputType, Int, ObjectType } from "type-graphql";
import * as z from "zod";
import { registerEnum } from "./enums.ts";

type JsonSchema = z.core.JSONSchema.JSONSchema;
type Direction = "input" | "output";
type TypeValue = ReturnType<NonNullable<Parameters<typeof Field>[0]>>;

/** A JSON Schema node with `$ref` resolved and its `null` alternative removed. */
interface Shape {
  readonly node: JsonSchema;
  readonly name: string;
  readonly nullable: boolean;
}

const SCALARS = new Map<unknown, TypeValue>([
  ["string", String],
  ["boolean", Boolean],
  ["integer", Int],
  ["number", Float],
]);

const classes = new Map<string, { readonly fields: string; readonly type: ClassType<object> }>();

/** The object type that a zod schema describes. `name` and `description` are fallbacks for `.meta()`. */
export function createOutputType<Schema extends z.ZodType<object>>(
  schema: Schema,
  name = "",
  description?: string,
): ClassType<z.output<Schema>> {
  return convertSchema(schema, "output", name, description) as ClassType<z.output<Schema>>;
}

/** The input type that a zod schema accepts, with `Input` added to its name. The resolver still parses it. */
export function createInputType(
  schema: z.ZodType<object>,
  name = "",
  description?: string,
): ClassType<object> {
  return convertSchema(schema, "input", name, description) as ClassType<object>;
}

/** `teacher-hlm` becomes `TeacherHlm`. */
export function toPascalCase(name: string): string {
  return name.replace(/(?:^|[-_])(\w)/g, (_, letter: string) => letter.toUpperCase());
}

function convertSchema(schema: z.ZodType, io: Direction, name: string, description?: string): TypeValue {
  const root = z.toJSONSchema(schema, { io });
  const converter = new Converter(root.$defs ?? {}, io);
  return converter.buildType(converter.resolveShape(root, schema.meta()?.id ?? name), description);
}

class Converter {
  constructor(
    private readonly definitions: Record<string, JsonSchema>,
    private readonly io: Direction,
  ) {}

  resolveShape(node: JsonSchema, name: string, nullable = false): Shape {
    if (node.$ref) {
      const id = node.$ref.replace("#/$defs/", "");
      return this.resolveShape(this.definitions[id], id, nullable);
    }
    const types = [node.type].flat();
    const choices = node.anyOf ?? types.map((type) => ({ ...node, type }));
    const present = choices.filter(({ type }) => type !== "null");
    if (present.length > 1 && present.every(({ type }) => SCALARS.has(type))) return { node, name, nullable };
    if (present.length !== 1) throw new Error(`${name} is a union, which has no GraphQL type.`);
    if (choices.length === 1) return { node, name, nullable };
    return this.resolveShape(present[0], name, true);
  }

  buildType({ node, name }: Shape, fieldDescription?: string): TypeValue {
    const description = node.description ?? fieldDescription;
    if (node.type === "string" && node.enum) return registerEnum(name, node.enum as string[], description);
    // GraphQL has no union of scalars.
    if (node.anyOf) return GraphQLJSON;
    if (node.properties) return this.buildClass(node, name, description);
    if (node.items) return [this.buildType(this.resolveShape(node.items as JsonSchema, name), description)];
    const scalar = SCALARS.get(node.type);
    if (!scalar) throw new Error(`${name} has no GraphQL type.`);
    return scalar;
  }

  private buildClass(node: JsonSchema, stem: string, description?: string): ClassType<object> {
    const name = this.io === "input" ? `${stem}Input` : stem;
    const properties = Object.entries(node.properties as Record<string, JsonSchema>);
    const fields = properties.map(([key]) => key).join();
    const existing = classes.get(name);
    if (existing?.fields === fields) return existing.type;
    if (existing) throw new Error(`Two different types are named ${name}.`);

    // eslint-disable-next-line @typescript-eslint/no-extraneous-class -- type-graphql keys a type on a class
    const type = Object.defineProperty(class {}, "name", { value: name });
    (this.io === "input" ? InputType : ObjectType)(name, { description })(type);
    classes.set(name, { fields, type });
    for (const [key, property] of properties) {
      const shape = this.resolveShape(property, stem + toPascalCase(key));
      const text = property.description ?? shape.node.description;
      const fieldType = this.buildType(shape, text);
      const optional = shape.nullable || !node.required?.includes(key);
      Field(() => fieldType, {
        nullable: this.hasNullItems(shape) ? (optional ? "itemsAndList" : "items") : optional,
        description: this.appendDefault(text, property),
      })(type.prototype, key);
    }
    return type;
  }

  private hasNullItems({ node, name }: Shape): boolean {
    if (!node.items) return false;
    const item = this.resolveShape(node.items as JsonSchema, name);
    return item.nullable || this.hasNullItems(item);
  }

  /** zod fills defaults in, so that they are applied in one place whichever way the settings arrive. */
  private appendDefault(text: string | undefined, { default: value }: JsonSchema): string | undefined {
    if (text === undefined || value === undefined || this.io === "output") return text;
    return `${text} Default: ${JSON.stringify(value)}.`;
  }
}
