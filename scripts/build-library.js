// Compiles the packages into dist/, which the root package exports as chalkline/NAME.
import { execSync } from "node:child_process";
import { globSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";

const rootDirectory = join(import.meta.dirname, "..");
const outputDirectory = join(rootDirectory, "dist");
const WORKSPACE_SPECIFIER = /"@chalkline\/(\w+)(?:\/(\w+))?"/g;

rmSync(outputDirectory, { recursive: true, force: true });
execSync("tsc -p tsconfig.library.json", { cwd: rootDirectory, stdio: "inherit" });

// Workspaces are not installed with the package, so imports between them become relative paths.
for (const file of globSync("**/*.{js,ts}", { cwd: outputDirectory })) {
  const path = join(outputDirectory, file);
  const code = readFileSync(path, "utf8").replaceAll(WORKSPACE_SPECIFIER, (_, name, entry = "index") => {
    const target = relative(dirname(path), join(outputDirectory, name, "src", `${entry}.js`));
    return `"${target.replaceAll(sep, "/")}"`;
  });
  writeFileSync(path, code);
}
