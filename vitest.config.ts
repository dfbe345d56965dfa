import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { defaultServerConditions } from "vite";
import { defineConfig } from "vitest/config";

// Node's own type stripping has no decorators or parameter properties, so tests start the built workers.
const builtWorkers = {
  name: "built-workers",
  enforce: "pre",
  transform: (code: string) =>
    code.replace(/new URL\("\.\/([\w-]+\.worker\.js)", import\.meta\.url\)/g, (_, name) => {
      return `new URL(${JSON.stringify(new URL(`apps/cli/dist/${name}`, import.meta.url))})`;
    }),
} as const;

const CORE_FILES = ["{apps,packages}/*/src/**/*.test.{ts,tsx}", "test/{command,released}/**/*.test.ts"];
const CORE_OPTIONS = { maxWorkers: "100%", sequence: { groupOrder: 1 } };

// A file that mocks, patches a prototype or registers a GraphQL type changes its process, so it gets its own.
// The others share processes, which saves loading and compiling the server for each.
const isolatedFiles = globSync(CORE_FILES, { cwd: import.meta.dirname }).filter((path) =>
  /\bvi\.(?!fn|waitFor|waitUntil)|\.prototype\b|"type-graphql"/.test(
    readFileSync(join(import.meta.dirname, path), "utf8"),
  ),
);

const project = (name: string, include: string[], options = {}) => ({
  extends: true as const,
  test: { name, include, ...options },
});

export default defineConfig({
  plugins: [builtWorkers],
  // Tests are outside every tsconfig, which is where this is set for the source.
  oxc: { decorator: { legacy: true } },
  // Without the alias, graphql loads once as CommonJS and once as a module.
  resolve: { alias: [{ find: /^graphql$/, replacement: "graphql/index.js" }] },
  ssr: {
    resolve: {
      conditions: ["chalkline-source", ...defaultServerConditions.filter((name) => name !== "module")],
    },
  },
  test: {
    globalSetup: "test/testing/global-setup.ts",
    // Only there to end a hang. Speed is measured by the benchmarks.
    testTimeout: 600_000,
    hookTimeout: 600_000,
    projects: [
      project("core", CORE_FILES, { ...CORE_OPTIONS, exclude: isolatedFiles, isolate: false }),
      project("core-isolated", isolatedFiles, CORE_OPTIONS),
      project("reference", ["test/reference/**/*.test.ts"]),
      project("browser", ["test/browser/**/*.test.ts"]),
      // Packing builds the checkout again, under the feet of any other test.
      project("deployment", ["test/deployment/**/*.test.ts"], {
        fileParallelism: false,
        sequence: { groupOrder: 2 },
      }),
    ],
  },
});
