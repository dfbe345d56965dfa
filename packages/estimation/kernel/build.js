// Usage, from a package directory: node build.js TARGET [--check]. Compiles its kernel/kernel.as into TARGET, which is
// committed so that no other build needs the compiler. With --check it fails if that file is out of date.
import { readFileSync, writeFileSync } from "node:fs";
import process from "node:process";
import { Buffer } from "node:buffer";
import asc from "assemblyscript/asc";

const target = process.argv[2];
const { error, stderr, binary } = await asc.compileString(readFileSync("kernel/kernel.as", "utf8"), {
  optimizeLevel: 3,
  runtime: "stub",
  enable: ["simd"],
  importMemory: true,
  noAssert: true,
});
if (error) throw new Error(stderr.toString());

const source = `// Generated from kernel/kernel.as by \`npm run kernel\`. Do not edit.
export const KERNEL_BASE64 =
  "${Buffer.from(binary).toString("base64")}";
`;
if (!process.argv.includes("--check")) writeFileSync(target, source);
else if (readFileSync(target, "utf8") !== source)
  throw new Error("The kernel is stale: run `npm run kernel`.");
