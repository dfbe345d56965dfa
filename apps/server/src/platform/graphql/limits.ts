import { ChalklineError } from "@chalkline/estimation/internal";
import { maxDepthRule } from "@escape.tech/graphql-armor-max-depth";
import {
  type DocumentNode,
  type FieldNode,
  getNamedType,
  getNullableType,
  GraphQLError,
  type GraphQLSchema,
  isCompositeType,
  isIntrospectionType,
  isListType,
  Kind,
  type ValidationRule,
} from "graphql";
// Its ES module build loads a second copy of graphql, which rejects our schema.
import { type ComplexityEstimator, getComplexity } from "graphql-query-complexity/cjs";
import { getPageSize } from "./connection.ts";

export const MAX_TOKENS = 4000;
const MAX_DEPTH = 15;
const MAX_COST = 250_000;

/** The `complexity` of a field that makes a query of its own for each parent. */
export const QUERY_COST = 100;
/** The `complexity` of a field that reads a file, starts a job or waits for one. */
export const WORK_COST = 10_000;
/** The `complexity` of a field whose query may scan a whole run, or a share of the log. */
export const SCAN_COST = 2000;
const AGGREGATE_FIELDS = ["totals", "levels"];
const ASSUMED_LIST_LENGTH = 5;

export const depthRule: ValidationRule = maxDepthRule({
  n: MAX_DEPTH,
  flattenFragments: true,
  propagateOnRejection: false,
  onReject: [
    (context) => {
      const originalError = new ChalklineError(
        "LIMIT_EXCEEDED",
        `A query can nest ${MAX_DEPTH} fields deep.`,
      );
      context?.reportError(new GraphQLError(originalError.message, { originalError }));
    },
  ],
});

function selectsAggregate({ selectionSet }: FieldNode): boolean {
  const selections = selectionSet?.selections ?? [];
  return selections.some((field) => field.kind === Kind.FIELD && AGGREGATE_FIELDS.includes(field.name.value));
}

/** A field costs 1, or its `complexity`. What is under a list counts once for each item. */
const estimateFieldCost: ComplexityEstimator = ({ type, field, node, args, childComplexity }) => {
  const declaredCost = field.extensions.complexity;
  const ownCost = typeof declaredCost === "number" ? declaredCost : 1;
  if (field.args.some(({ name }) => name === "first")) {
    const scanCost = args.filter != null && selectsAggregate(node) ? SCAN_COST : QUERY_COST;
    return Math.max(ownCost, scanCost) + Math.max(getPageSize(args), 1) * childComplexity;
  }
  const isList = isListType(getNullableType(field.type)) && isCompositeType(getNamedType(field.type));
  const isAlreadyMultiplied = type.name.endsWith("Connection") || isIntrospectionType(type);
  return ownCost + (isList && !isAlreadyMultiplied ? ASSUMED_LIST_LENGTH : 1) * childComplexity;
};

export interface Operation {
  readonly query: DocumentNode;
  readonly operationName?: string;
  readonly variables?: Record<string, unknown>;
}

/** Throws if the operation costs more than `MAX_COST`. Page sizes passed as variables are included. */
export function checkCost(schema: GraphQLSchema, operation: Operation): void {
  const cost = computeCost(schema, operation);
  if (cost <= MAX_COST) return;
  throw new ChalklineError(
    "LIMIT_EXCEEDED",
    `This query costs more than the limit of ${MAX_COST}. Ask for smaller pages or fewer fields.`,
  );
}

function computeCost(schema: GraphQLSchema, operation: Operation): number {
  try {
    return getComplexity({ schema, ...operation, estimators: [estimateFieldCost] });
  } catch (error) {
    if (error instanceof ChalklineError) throw error;
    if (error instanceof GraphQLError && error.nodes)
      throw new ChalklineError("INVALID_INPUT", error.message);
    // `getComplexity` throws when fragments expand to too many fields.
    return Infinity;
  }
}
