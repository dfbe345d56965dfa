// Rewrites schema.graphql. A change that would break clients' queries needs --allow-breaking.
import { readFileSync, writeFileSync } from "node:fs";
import { buildSchema, findBreakingChanges, lexicographicSortSchema, printSchema } from "graphql";
import { MODULES } from "../src/app/modules.ts";
import { createSchema } from "../src/core/api/schema.ts";

const file = new URL("../schema.graphql", import.meta.url);
const schema = createSchema(MODULES.flatMap(({ resolvers }) => resolvers));
const breaking = findBreakingChanges(buildSchema(readFileSync(file, "utf8")), schema);

for (const { description } of breaking) console.error(`Breaking: ${description}`);
if (breaking.length > 0 && !process.argv.includes("--allow-breaking")) process.exit(1);
writeFileSync(file, `${printSchema(lexicographicSortSchema(schema))}\n`);
