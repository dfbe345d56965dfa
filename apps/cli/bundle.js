// Bundles the command and every `*.worker.ts` into dist/, and records the inputs to detect a stale bundle.
import { createHash } from "node:crypto";
import { existsSync, globSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";

const ROOT = join(import.meta.dirname, "../..");
export const OUTPUT_DIRECTORY = join(import.meta.dirname, "dist");
const MANIFEST_PATH = join(OUTPUT_DIRECTORY, "inputs.json");

// Prefixes of package names. These libraries are over a thousand small files, which a command would load one by
// one. A library that shares classes with a bundled one, such as `graphql` or `pg`, must be bundled with it.
const BUNDLED = [
  ...["@chalkline/", "@stdlib/", "ml-matrix", "pure-rand", "zod", "gql.tada", "@0no-co/"],
  ...["graphql", "type-graphql", "@apollo/", "@as-integrations/", "@escape.tech/", "express"],
  ...["pg", "@prisma/adapter-pg", "pino", "jose", "tar-stream"],
];

// All other registry packages stay runtime dependencies.
const externalPackages = {
  name: "external-packages",
  setup: (bundler) =>
    bundler.onResolve({ filter: /^[@a-z]/ }, ({ path, kind, importer }) =>
      kind === "entry-point" ||
      BUNDLED.some((prefix) => path.startsWith(prefix)) ||
      importer.includes("node_modules")
        ? undefined
        : { path, external: true },
    ),
};

// Apollo's Express middleware reads a query string with `url.parse`, which warns when called outside node_modules.
const whatwgUrlParser = {
  name: "whatwg-url-parser",
  setup(bundler) {
    bundler.onResolve({ filter: /^(node:)?url$/ }, ({ path, importer }) =>
      importer.includes("@as-integrations") ? { path, namespace: "whatwg-url" } : undefined,
    );
    bundler.onLoad({ filter: /.*/, namespace: "whatwg-url" }, () => ({
      contents: `export const parse = (path) => new URL(path, "http://localhost");`,
    }));
  },
};

function listEntryPoints() {
  return [
    "apps/cli/src/main.ts",
    ...globSync("{packages/*,apps/server,apps/cli}/src/**/*.worker.ts", { cwd: ROOT }).sort(),
  ];
}

/** Hashes the entry points, the bundled `sourcePaths`, this script and the versions of all dependencies. */
function hashInputs(sourcePaths) {
  const hash = createHash("sha256").update(listEntryPoints().join());
  for (const path of ["package-lock.json", "apps/cli/bundle.js", ...sourcePaths]) {
    if (existsSync(join(ROOT, path))) hash.update(path).update(readFileSync(join(ROOT, path)));
  }
  return hash.digest("hex");
}

export function isBundleCurrent() {
  if (!existsSync(MANIFEST_PATH)) return false;
  const { sourcePaths, digest } = JSON.parse(readFileSync(MANIFEST_PATH, "utf8"));
  return hashInputs(sourcePaths) === digest;
}

/** Deletes the previous bundle first, so that a failed build leaves none. */
export async function writeBundle() {
  for (const name of globSync("{*.js,*.js.map,inputs.json}", { cwd: OUTPUT_DIRECTORY })) {
    rmSync(join(OUTPUT_DIRECTORY, name));
  }
  const { metafile } = await build({
    absWorkingDir: ROOT,
    entryPoints: listEntryPoints(),
    // One flat directory, so that `new URL("./name.worker.js", import.meta.url)` holds in every chunk.
    entryNames: "[name]",
    outdir: OUTPUT_DIRECTORY,
    bundle: true,
    splitting: true,
    sourcemap: true,
    metafile: true,
    // Less to parse at every start. Names stay, since GraphQL types take theirs from classes.
    minifyWhitespace: true,
    format: "esm",
    platform: "node",
    target: "node26",
    // Bundled CommonJS code still requires Node's own modules.
    banner: { js: `const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);` },
    conditions: ["chalkline-source"],
    // Optional dependencies of bundled libraries, which this project neither installs nor uses.
    external: ["class-validator", "pg-native"],
    logOverride: { "package.json": "silent" },
    plugins: [whatwgUrlParser, externalPackages],
  });
  const sourcePaths = Object.keys(metafile.inputs).filter((path) => !path.includes("node_modules"));
  writeFileSync(MANIFEST_PATH, JSON.stringify({ sourcePaths, digest: hashInputs(sourcePaths) }));
}
