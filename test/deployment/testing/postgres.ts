import { execFile } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { promisify } from "node:util";
import { getUnprivilegedIds, createUnprivilegedDirectory } from "./unprivileged.ts";

/** Debian keeps the server's programs off the PATH. */
const DEBIAN = "/usr/lib/postgresql";

function findProgramPath(name: string) {
  const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort() : [];
  return versions.map((version) => join(DEBIAN, version, "bin", name)).findLast(existsSync) ?? name;
}

async function findFreePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** A new PostgreSQL cluster on loopback. Its zone is not UTC and its user is no superuser, as on many real ones. */
export async function startPostgres() {
  const directory = createUnprivilegedDirectory("chalkline-postgres-");
  const port = await findFreePort();
  const run = (program: string, ...args: string[]) =>
    promisify(execFile)(findProgramPath(program), args, { cwd: directory, ...getUnprivilegedIds() });
  const settings = `-p ${port} -h 127.0.0.1 -k ${directory} -c timezone=America/Chicago`;
  const start = () => run("pg_ctl", "start", "-w", "-D", "data", "-l", "log", "-o", settings);
  const crash = () => run("pg_ctl", "stop", "-w", "-D", "data", "-m", "immediate");

  await run(
    "initdb",
    "-D",
    "data",
    "-U",
    "postgres",
    "-A",
    "trust",
    "-E",
    "UTF8",
    "--no-locale",
    "--no-sync",
  );
  await start();
  await run("createuser", "-h", directory, "-p", String(port), "-U", "postgres", "--createdb", "chalkline");
  return {
    url: `postgresql://chalkline@127.0.0.1:${port}/postgres`,
    start,
    crash,
    remove: () => crash().finally(() => rmSync(directory, { recursive: true })),
  };
}
