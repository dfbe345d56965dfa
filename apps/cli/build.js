import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PGlite } from "@electric-sql/pglite";
import { OUTPUT_DIRECTORY, writeBundle } from "./bundle.js";

rmSync(OUTPUT_DIRECTORY, { recursive: true, force: true });
await writeBundle();

// A store keeps one segment of its write-ahead log, which is 16 MB by default.
const database = await PGlite.create({ initDbStartParams: ["--wal-segsize=4"] });
// A store has one database, and the templates for others are two thirds of an empty cluster.
await database.exec("UPDATE pg_database SET datistemplate = false");
for (const name of ["template0", "template1"]) await database.exec(`DROP DATABASE ${name}`);
const cluster = await database.dumpDataDir("gzip");
await database.close();
writeFileSync(join(OUTPUT_DIRECTORY, "empty-cluster.tar.gz"), await cluster.bytes());
