// The exports that other modules' workers use. Nothing here may load GraphQL or the database client.
export { compareByKey, type KeyedComparison, type KeyedRun } from "./compare.ts";
