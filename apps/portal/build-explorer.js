// GraphiQL and its editor are bundled apart from the pages, because esbuild is much the quicker at it.
import { build } from "esbuild";

await build({
  entryPoints: {
    explorer: "src/explorer/bundle.tsx",
    "editor.worker": "monaco-editor/editor/editor.worker.js",
    "json.worker": "monaco-editor/languages/features/json/json.worker.js",
    "graphql.worker": "monaco-graphql/esm/graphql.worker.js",
  },
  outdir: "public/generated",
  bundle: true,
  minify: true,
  format: "esm",
  loader: { ".ttf": "dataurl" },
  logLevel: "error",
});
