export { graphql, type ResultOf, type VariablesOf } from "@chalkline/api-client";
