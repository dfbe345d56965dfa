// The exports that other modules' workers use. Nothing here may load GraphQL or the database client.
export { poolGroups } from "./pool-groups.ts";
