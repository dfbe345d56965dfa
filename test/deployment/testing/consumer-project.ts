import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { getCommandOutput } from "../../testing/service.ts";
import { getUnprivilegedIds } from "./unprivileged.ts";

export const CHECKOUT = join(import.meta.dirname, "../../..");
export const INSTALL_TIMEOUT_MILLISECONDS = 900_000;

export const readManifest = (workspace: string) =>
  JSON.parse(readFileSync(join(CHECKOUT, workspace, "package.json"), "utf8"));

export const runInCheckout = (program: string, ...args: string[]) =>
  execFileSync(program, args, { cwd: CHECKOUT, encoding: "utf8", stdio: "pipe" }).trim();

/** Runs `npm pack` with `args`, and returns the tarball's path in `directory`. */
export function packTarball(directory: string, ...args: string[]) {
  const output = runInCheckout("npm", "pack", "--json", "--pack-destination", directory, ...args);
  return join(directory, JSON.parse(output)[0].filename);
}

/** Installs `packages` in `cwd` as a user who is not root, without the checkout's tools or npm settings. */
export async function installProject(cwd: string, home: string, packages: readonly string[]) {
  const environment = {
    ...Object.fromEntries(
      Object.keys(process.env).flatMap((name) => (/^npm_/i.test(name) ? [[name, undefined]] : [])),
    ),
    HOME: home,
    PATH: process.env.PATH!.replace(/[^:]*node_modules[^:]*:/g, ""),
    npm_config_registry: runInCheckout("npm", "config", "get", "registry"),
  };
  const buildCall = (program: string, ...args: string[]): Parameters<typeof getCommandOutput> => [
    args,
    environment,
    [program],
    { cwd, ...getUnprivilegedIds() },
  ];
  const run = (program: string, ...args: string[]) => getCommandOutput(...buildCall(program, ...args));
  writeFileSync(join(cwd, "package.json"), '{ "type": "module" }', { mode: 0o666 });
  await run("npm", "install", "--no-save", "--no-audit", "--no-fund", ...packages);
  return { buildCall, run };
}
