// Usage: npm run bench -- [NAME [ARGUMENT...]]. Runs NAME.bench.ts from this directory; `models` by default.
import { readdirSync } from "node:fs";

const SUFFIX = ".bench.ts";
const names = readdirSync(import.meta.dirname)
  .filter((file) => file.endsWith(SUFFIX))
  .map((file) => file.slice(0, -SUFFIX.length));
const [name = "models"] = process.argv.splice(2, 1);

if (names.includes(name)) {
  await import(`./${name}${SUFFIX}`);
} else {
  console.error(`There is no benchmark named ${name}. Choose from: ${names.join(", ")}.`);
  process.exitCode = 1;
}
