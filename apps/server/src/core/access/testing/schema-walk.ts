import {
  getNamedType,
  getNullableType,
  type GraphQLField,
  type GraphQLObjectType,
  isListType,
  isObjectType,
  isRequiredArgument,
} from "graphql";
import type { TestClient } from "../../../testing/app.ts";

type Field = GraphQLField<unknown, unknown>;
type Client = Pick<TestClient, "raw">;

interface Step {
  /** As in `Run.estimates`. */
  readonly name: string;
  readonly field: Field;
  readonly args: string;
}

export interface FieldVisit {
  /** The field that was tried, at the end of the query's path. */
  readonly name: string;
  readonly query: string;
  readonly response: Awaited<ReturnType<TestClient["raw"]>>;
}

/** A heavier selection is split into several queries, to stay under the query cost limit. */
const MAX_SELECTION_WEIGHT = 400;
/** A field that is null by one path is tried again by others. */
const MAX_ATTEMPTS = 4;

const getObjectType = ({ type }: Field) => [getNamedType(type)].find(isObjectType);
const isPaged = ({ field }: Step) => field.args.some(({ name }) => name === "first");

export function* iterateObjects(value: unknown): Generator<Record<string, unknown>> {
  if (typeof value !== "object" || value === null) return;
  if ("__typename" in value) yield value;
  for (const part of Object.values(value)) yield* iterateObjects(part);
}

/** Queries every field of a schema through every field that returns its parent type. */
export class SchemaWalker {
  /** Every field that some query has selected. */
  readonly selectedFields = new Set<string>();
  private readonly selections = new Map<GraphQLObjectType, string>();

  /** `argumentsByField` lists the arguments to try, and `guardedFields` the fields that some role is denied. */
  constructor(
    private readonly argumentsByField: Record<string, string[]>,
    private readonly guardedFields: readonly string[],
  ) {}

  /** `client` sends the queries of root fields, and `nestedClient` the far more numerous ones of longer paths. */
  async *visitFields(
    client: Client,
    root: GraphQLObjectType,
    nestedClient = client,
  ): AsyncGenerator<FieldVisit> {
    const attempts = new Map<string, number>();
    const paths = this.listSteps(root, Object.values(root.getFields())).map((step) => [step]);
    for (const path of paths) {
      const links = path.filter(({ field }) => field.name !== "nodes");
      const key = [...links.slice(-2), path.at(-1)!]
        .map((step) => step.name + (step === links.at(-1) || !isPaged(step) ? step.args : ""))
        .join();
      const attemptCount = attempts.get(key) ?? 0;
      if (attemptCount >= MAX_ATTEMPTS) continue;

      const { name, field } = path.at(-1)!;
      const query = `${root.name.toLowerCase()} { ${this.buildPathQuery(path)} }`;
      const response = await (path.length === 1 ? client : nestedClient).raw(query);
      yield { name, query, response };

      const type = getObjectType(field);
      const isReached = iterateObjects(response.data).some(({ __typename }) => __typename === type?.name);
      attempts.set(key, isReached || !type || response.errors ? MAX_ATTEMPTS : attemptCount + 1);
      if (!type || !isReached || root.name === "Mutation") continue;
      const others = Object.values(type.getFields()).filter((inner) => !this.isSelectedInline(type, inner));
      paths.push(...this.listSteps(type, others).map((step) => [...path, step]));
    }
  }

  private listSteps(type: GraphQLObjectType, fields: Field[]): Step[] {
    return fields.flatMap((field) => {
      const name = `${type.name}.${field.name}`;
      if (!this.argumentsByField[name] && field.args.some(isRequiredArgument))
        throw new Error(`${name} needs arguments.`);
      return (this.argumentsByField[name] ?? [""]).map((args) => ({ name, field, args }));
    });
  }

  /** The last connection of `path` gets a large page size, and the connections before it a small one. */
  private buildPathQuery(path: Step[]): string {
    const type = getObjectType(path.at(-1)!.field);
    const paged = path.filter(isPaged);
    return path.reduceRight(
      (inner, step) => {
        this.selectedFields.add(step.name);
        const isEnd = step === path.at(-1) || (step === path.at(-2) && path.at(-1)!.field.name === "nodes");
        const first = isEnd
          ? 100 / paged.length ** 2
          : step === path[0] && step.field.name === "runs"
            ? 20
            : 2;
        const args = paged.includes(step) ? `${step.args} first: ${Math.ceil(first)}` : step.args;
        return `${step.field.name}${args && `(${args})`} ${inner && `{ ${inner} }`}`;
      },
      type ? this.buildSelection(type) : "",
    );
  }

  private buildSelection(type: GraphQLObjectType): string {
    return this.selections.getOrInsertComputed(type, () => this.computeSelection(type));
  }

  private computeSelection(type: GraphQLObjectType): string {
    const fields = Object.values(type.getFields()).filter((field) => this.isSelectedInline(type, field));
    const texts = fields.map((field) => {
      this.selectedFields.add(`${type.name}.${field.name}`);
      const inner = getObjectType(field);
      return inner ? `${field.name} { ${this.buildSelection(inner)} }` : field.name;
    });
    return ["__typename", ...texts].join(" ");
  }

  /** Whether the field is selected together with its type's others, and so needs no query of its own. */
  private isSelectedInline(type: GraphQLObjectType, field: Field): boolean {
    const inner = getObjectType(field);
    const isLink = inner !== undefined && ("id" in type.getFields() || type.name.endsWith("Result"));
    return !isLink && this.computeWeight(type, field, []) <= MAX_SELECTION_WEIGHT;
  }

  private computeWeight(type: GraphQLObjectType, field: Field, ancestors: GraphQLObjectType[]): number {
    const inner = getObjectType(field);
    if (field.args.length > 0 || this.guardedFields.includes(`${type.name}.${field.name}`)) return Infinity;
    if (!inner) return 1;
    if (ancestors.includes(inner)) return Infinity;
    let total = 0;
    for (const part of Object.values(inner.getFields())) {
      if ((total += this.computeWeight(inner, part, [...ancestors, inner])) > MAX_SELECTION_WEIGHT) break;
    }
    return isListType(getNullableType(field.type)) && field.name !== "nodes" ? 5 * total : total;
  }
}
