import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { expect, test } from "vitest";

const BUNDLE_DIRECTORY = join(import.meta.dirname, "../../apps/cli/dist");
const SERVER_PACKAGES = /^(type-graphql|graphql|@apollo\/|express|@prisma\/|pg-boss)/;

const sourcesByChunk = new Map<string, string[]>();
const readSources = (chunk: string): string[] => JSON.parse(readFileSync(`${chunk}.map`, "utf8")).sources;

/** The packages that `entry` and its chunks contain or import, statically or dynamically. */
async function listImportedPackages(entry: string) {
  const { metafile } = await build({
    entryPoints: [join(BUNDLE_DIRECTORY, entry)],
    bundle: true,
    packages: "external",
    platform: "node",
    format: "esm",
    metafile: true,
    write: false,
    logLevel: "silent",
  });
  const externalPackages = Object.values(metafile.inputs)
    .flatMap(({ imports }) => imports)
    .filter(({ external }) => external)
    .map(({ path }) => path);
  const bundledPackages = Object.keys(metafile.inputs)
    .flatMap((chunk) => sourcesByChunk.getOrInsertComputed(chunk, readSources))
    .flatMap((source) => source.split("node_modules/").slice(1));
  return [...externalPackages, ...bundledPackages];
}

test("the main bundle imports the server's packages", async () => {
  const packages = await listImportedPackages("main.js");
  for (const prefix of ["type-graphql/", "@prisma/client/"])
    expect(
      packages.some((name) => name.startsWith(prefix) && SERVER_PACKAGES.test(name)),
      prefix,
    ).toBe(true);
});

test("no worker imports the server's packages, which would slow the start of every subprocess", async () => {
  const workers = globSync("*.worker.js", { cwd: BUNDLE_DIRECTORY });
  expect(workers).toContain("run.worker.js");
  for (const worker of workers) {
    const serverPackages = (await listImportedPackages(worker)).filter((name) => SERVER_PACKAGES.test(name));
    expect(serverPackages, worker).toEqual([]);
  }
});
