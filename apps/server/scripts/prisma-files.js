import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

export const PRISMA_DIRECTORY = join(import.meta.dirname, "../../../prisma");

export function readSchemaFiles() {
  const directory = join(PRISMA_DIRECTORY, "schema");
  return readdirSync(directory)
    .sort()
    .map((path) => ({ path, content: readFileSync(join(directory, path), "utf8") }));
}

export function readMigrations() {
  const directory = join(PRISMA_DIRECTORY, "migrations");
  return readdirSync(directory, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => name)
    .sort()
    .map((name) => ({ name, sql: readFileSync(join(directory, name, "migration.sql"), "utf8") }));
}
