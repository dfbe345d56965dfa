import { spawn, type SpawnOptions } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export const COMMAND = join(import.meta.dirname, "../../apps/cli/bin/chalkline.js");

export type Environment = Record<string, string | undefined>;

/** Polls until `probe` returns a truthy value, and returns that value. */
export async function waitUntil<Value>(probe: () => Value | Promise<Value>, timeoutSeconds = 300) {
  for (const deadline = Date.now() + timeoutSeconds * 1000; Date.now() < deadline; await sleep(25)) {
    const value = await probe();
    if (value) return value;
  }
  throw new Error(`Still waiting after ${timeoutSeconds} s for ${probe}`);
}

/** Starts the built command in a process group of its own, never on the developer's own DATABASE_URL. */
export function spawnCommand(
  args: string[],
  environment: Environment = {},
  command = [process.execPath, COMMAND],
  options: Pick<SpawnOptions, "cwd" | "uid" | "gid"> = {},
) {
  const child = spawn(command[0], [...command.slice(1), ...args], {
    env: { ...process.env, NODE_ENV: undefined, DATABASE_URL: undefined, ...environment },
    stdio: ["ignore", "pipe", "pipe"],
    detached: true,
    ...options,
  });
  const printed = { stdout: "", stderr: "" };
  child.stdout.setEncoding("utf8").on("data", (text) => (printed.stdout += text));
  child.stderr.setEncoding("utf8").on("data", (text) => (printed.stderr += text));
  let running = true;
  const exited = new Promise<typeof printed & { status: number | null }>((resolve) => {
    child.on("close", (status) => {
      running = false;
      resolve({ status, ...printed });
    });
  });
  const signal = (name: NodeJS.Signals) => {
    if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid!, name);
    return exited;
  };
  const output = () => printed.stdout + printed.stderr;
  return {
    pid: child.pid!,
    exited,
    output,
    signal,
    stop: () => signal("SIGTERM"),
    kill: () => signal("SIGKILL"),
    waitFor: (pattern: RegExp) =>
      waitUntil(() => {
        const match = pattern.exec(output());
        if (!match && !running) throw new Error(`The command ended before printing ${pattern}:\n${output()}`);
        return match;
      }),
  };
}

/** Runs the built command to its end, and gives what it printed. Throws if it fails. */
export async function getCommandOutput(...call: Parameters<typeof spawnCommand>) {
  const { status, stdout, stderr } = await spawnCommand(...call).exited;
  if (status !== 0) throw new Error(`\`${call[0].join(" ")}\` ended with ${status}:\n${stdout}${stderr}`);
  return stdout.trim();
}

/** Starts `serve` or `demo`, and waits for it to print its address. */
export async function startCommand(...call: Parameters<typeof spawnCommand>) {
  const running = spawnCommand(...call);
  const [url] = await running.waitFor(/http:\/\/127\.0\.0\.1:\d+(?=\D)/).catch(async (error) => {
    await running.kill();
    throw error;
  });
  return { ...running, url };
}
