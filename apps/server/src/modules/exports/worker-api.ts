// The exports that other modules' workers use. Nothing here may load GraphQL or the database client.
export { listPublicCells, type PublicRun } from "./public-table.ts";
