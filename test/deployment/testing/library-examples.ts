import { globSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";

/** The source of each JavaScript or TypeScript block in docs/ that imports the library, by a name such as `engine-1`. */
export function listDocsExamples(checkout: string) {
  return globSync("docs/*.md", { cwd: checkout }).flatMap((page) =>
    Array.from(readFileSync(join(checkout, page), "utf8").matchAll(/^```[jt]s\n(.*?)^```/gms))
      .filter(([, code]) => /from "@?chalkline\//.test(code))
      .map(([, code], index) => ({ name: `${basename(page, ".md")}-${index + 1}`, code })),
  );
}

/** The `@example` of each function that has one in the declarations under `directory`. */
export function listDeclarationExamples(directory: string) {
  const pattern = /^ \* @example\n((?: \*(?: .*)?\n)+) \*\/\nexport declare function (\w+)/gm;
  return globSync("**/*.d.ts", { cwd: directory }).flatMap((file) =>
    Array.from(readFileSync(join(directory, file), "utf8").matchAll(pattern), ([, comment, name]) => ({
      name,
      code: comment.replaceAll(/^ \* ?/gm, ""),
    })),
  );
}
