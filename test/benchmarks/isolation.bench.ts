// Usage: npm run bench -- isolation [--database postgres|embedded] [--schools N] [--load PATTERN].
// Times a principal's dashboard while one other user sends the most expensive requests that the limits allow.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { createTestLocation } from "../../apps/server/src/testing/store.ts";
import { startPostgres } from "../deployment/testing/postgres.ts";
import { getCommandOutput } from "../testing/service.ts";
import { Site } from "../testing/site.ts";
import { listLoads, measureDashboard } from "./isolation-loads.ts";
import { prepareSite } from "./isolation-site.ts";
import { printTable } from "./measure.ts";

const { values: options } = parseArgs({
  options: {
    database: { type: "string", multiple: true, default: ["postgres", "embedded"] },
    schools: { type: "string", default: "730" },
    load: { type: "string", default: "" },
  },
});
const directory = mkdtempSync(join(tmpdir(), "chalkline-isolation-"));

async function measureDatabase(database: string) {
  const postgres = database === "postgres" ? await startPostgres() : null;
  const site = new Site(
    postgres ? await createTestLocation(postgres.url) : { directory: join(directory, "store") },
  );
  try {
    const fixture = await prepareSite(site, join(directory, "simulated-scores.csv"));
    const loads = listLoads(fixture).filter(({ name }) => new RegExp(options.load).test(name));
    const rows = await Array.fromAsync(loads, async (load) => {
      const { p95, maximum } = await measureDashboard(site, fixture, load);
      return [load.name, p95.toFixed(0), maximum.toFixed(0)];
    });
    printTable([`${database}: while another user asks for`, "p95, ms (target 250)", "maximum, ms"], rows);
  } finally {
    await site.killAll();
    await postgres?.remove();
    rmSync(site.location.directory, { recursive: true });
  }
}

try {
  await getCommandOutput([
    "simulate",
    `--schools=${options.schools}`,
    "--co-teaching=0",
    `--out=${directory}`,
  ]);
  for (const database of options.database) await measureDatabase(database);
} finally {
  rmSync(directory, { recursive: true });
}
