import { initGraphQLTada } from "gql.tada";
import type { introspection } from "./generated/schema.d.ts";

/** Parses an operation or fragment. Its result and variables are typed from the server's `schema.graphql`. */
export const graphql = initGraphQLTada<{
  introspection: introspection;
  disableMasking: true;
  scalars: { ID: string; DateTime: string; DateTimeISO: string; JSON: unknown };
}>();

// gql.tada's own parser also prints, and loads far faster than the graphql package.
export { print as printDocument } from "@0no-co/graphql.web";
export type { ResultOf, TadaDocumentNode, VariablesOf } from "gql.tada";
