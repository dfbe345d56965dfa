// Runs a program with TEST_DATABASE_URL naming a new PostgreSQL server, where tests then make their stores.
import { spawnSync } from "node:child_process";
import { startPostgres } from "./testing/postgres.ts";

const [program, ...args] = process.argv.slice(2);
const postgres = await startPostgres();
// Ctrl-C reaches the program too, and the server must still be stopped after it.
process.on("SIGINT", () => {});
const env = { ...process.env, TEST_DATABASE_URL: postgres.url };
process.exitCode = spawnSync(program, args, { stdio: "inherit", env }).status ?? 1;
await postgres.remove();
