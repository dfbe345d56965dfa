// Prints each import that breaks a rule or closes a directory cycle, and exits with status 1 if there is one.
import console from "node:console";
import process from "node:process";
import { cruise } from "dependency-cruiser";
import { findDirectoryCycles } from "./directory-cycles.js";
import { IMPORT_RULES, isTestFile } from "./import-rules.js";

const MAX_LISTED_IMPORTS = 3;

const { output } = await cruise(
  ["apps", "packages"],
  {
    validate: true,
    ruleSet: { forbidden: IMPORT_RULES },
    exclude: { path: "(^|/)(node_modules|dist|generated|public|\\.next)/|next-env" },
    tsPreCompilationDeps: true,
    skipAnalysisNotInRules: true,
  },
  { exportsFields: ["exports"], conditionNames: ["chalkline-source", "import", "node", "default"] },
);

const errors = output.summary.violations.map(({ rule, from, to, cycle }) => {
  const { comment } = IMPORT_RULES.find(({ name }) => name === rule.name);
  return `${comment}\n  ${[from, ...(cycle?.map(({ name }) => name) ?? [to])].join(" → ")}`;
});

const imports = output.modules
  .filter(({ source }) => !isTestFile(source))
  .flatMap(({ source, dependencies }) => dependencies.map(({ resolved }) => [source, resolved]));

for (const edges of findDirectoryCycles(imports)) {
  const lines = edges.flatMap(({ from, to, imports }) => [
    `  ${from} → ${to} (${imports.length})`,
    ...imports.slice(0, MAX_LISTED_IMPORTS).map((pair) => `    ${pair.join(" → ")}`),
  ]);
  errors.push(["Directories must not form an import cycle.", ...lines].join("\n"));
}

for (const error of errors) console.error(error);
process.exitCode = errors.length > 0 ? 1 : 0;
