// Writes the named migration: the SQL difference between the earlier migrations and the Prisma schema.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { PRISMA_DIRECTORY, readMigrations, readSchemaFiles } from "./prisma-files.js";
import { computeSchemaDifference } from "./schema-difference.js";

const [name = ""] = process.argv.slice(2);
if (!/^\d{4}_\w+$/.test(name)) throw new Error("Name the migration, as in 0003_add_districts.");
const earlierMigrations = readMigrations().filter((migration) => migration.name < name);
const sql = await computeSchemaDifference(earlierMigrations, readSchemaFiles());
if (sql === null) throw new Error("The earlier migrations already match the schema.");

const directory = join(PRISMA_DIRECTORY, "migrations", name);
mkdirSync(directory, { recursive: true });
writeFileSync(join(directory, "migration.sql"), sql);
