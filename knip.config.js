const WORKERS = "src/**/*.worker.ts";
const TESTS = "src/**/*.test.{ts,tsx}";

export default {
  includeEntryExports: true,
  ignoreExportsUsedInFile: { interface: true, type: true },
  // packages/reports/src/pdf/fonts.ts resolves font files in these.
  ignoreDependencies: ["@fontsource/unifont", "dejavu-fonts-ttf"],
  ignoreIssues: {
    // These repeat the workspaces' dependencies for the tarball; test/deployment/packaging.test.ts checks them.
    "package.json": ["dependencies"],
    // Tests that span workspaces import what the workspaces declare.
    "test/**": ["unlisted"],
    // The public API, and the barrel files through which its types are exported.
    "packages/{estimation,intake,ledger}/src/index.ts": ["exports"],
    "packages/{estimation,intake,ledger}/src/**/{index,internal}.ts": ["types"],
  },
  workspaces: {
    ".": { entry: ["test/benchmarks/*.bench.ts"], includeEntryExports: false },
    "apps/cli": { entry: ["src/main.ts", WORKERS, TESTS] },
    "apps/portal": {
      entry: ["src/explorer/bundle.tsx", TESTS],
      // Next.js imports the exports of pages and routes.
      includeEntryExports: false,
      // build-explorer.js names their workers as esbuild entry points.
      ignoreDependencies: ["monaco-editor", "monaco-graphql"],
    },
    "{apps/server,packages/*}": { entry: [WORKERS, TESTS] },
  },
};
