import { expect, test } from "vitest";
import { readMigrations, readSchemaFiles } from "../../apps/server/scripts/prisma-files.js";
import { computeSchemaDifference } from "../../apps/server/scripts/schema-difference.js";

test("the migrations and the Prisma schema agree", async () => {
  expect(await computeSchemaDifference(readMigrations(), readSchemaFiles())).toBeNull();
});

test("a column that no migration adds is noticed", async () => {
  const changed = readSchemaFiles().map(({ path, content }) => ({
    path,
    content: content.replace("model User {", "model User {\n  nickname String?"),
  }));
  expect(await computeSchemaDifference(readMigrations(), changed)).toMatch(
    /ALTER TABLE "User" ADD COLUMN +"nickname"/,
  );
});
