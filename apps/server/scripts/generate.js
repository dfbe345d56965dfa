// Writes the Prisma client, and the migrations as a module so that they are bundled into the CLI.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import process from "node:process";
import { PRISMA_DIRECTORY, readMigrations } from "./prisma-files.js";

const prisma = createRequire(import.meta.url).resolve("prisma/build/index.js");
execFileSync(
  process.execPath,
  [prisma, "generate", "--no-hints", "--schema", join(PRISMA_DIRECTORY, "schema")],
  {
    stdio: "inherit",
    // Generating never runs the native schema engine, but downloads it unless this names some file.
    env: { ...process.env, PRISMA_SCHEMA_ENGINE_BINARY: process.execPath, CHECKPOINT_DISABLE: "1" },
  },
);

writeFileSync(
  join(import.meta.dirname, "../src/platform/database/generated/migrations.ts"),
  `export const MIGRATIONS = ${JSON.stringify(readMigrations(), null, 2)};\n`,
);
