import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { SubprocessKilledError } from "./protocol.ts";
import { runInSubprocess } from "./run.ts";
import { Subprocess } from "./subprocess.ts";

const TASK_SOURCE = `
  import { once } from "node:events";
  import { connect } from "node:net";
  import { ChalklineError } from "@chalkline/estimation/internal";
  import { serveTask } from ${JSON.stringify(join(import.meta.dirname, "serve.ts"))};
  let callCount = 0;
  serveTask(async ({ action, port }, onProgress) => {
    onProgress({ message: action });
    if (action === "reject") throw new ChalklineError("NOT_FOUND", "No such row.");
    if (action === "throw") throw new TypeError("A bug.");
    if (action === "kill") process.kill(process.pid, "SIGKILL");
    if (action === "exit") process.exit(3);
    if (action === "block") {
      await once(connect(port, "127.0.0.1"), "connect");
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 120_000);
    }
    return { pid: process.pid, callCount: ++callCount };
  });`;
const PARENT_SOURCE = `
  import { runInSubprocess } from ${JSON.stringify(join(import.meta.dirname, "run.ts"))};
  await runInSubprocess(new URL("task.js", import.meta.url), { action: "block", port: Number(process.argv[2]) });`;

const directory = await mkdtemp(join(tmpdir(), "chalkline-test-"));
afterAll(() => rm(directory, { recursive: true }));
await writeFile(join(directory, "package.json"), `{ "type": "module" }`);
const sources = {
  task: TASK_SOURCE,
  parent: PARENT_SOURCE,
  "parent-watchdog.worker": `import "./parent-watchdog.worker.ts";`,
};
for (const [name, contents] of Object.entries(sources)) {
  await build({
    stdin: { contents, resolveDir: import.meta.dirname },
    outfile: join(directory, `${name}.js`),
    bundle: true,
    format: "esm",
    platform: "node",
    conditions: ["chalkline-source"],
    banner: { js: `const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);` },
  });
}
const entry = pathToFileURL(join(directory, "task.js"));

type Output = { pid: number; callCount: number };

function startSubprocess() {
  const subprocess = new Subprocess<object, Output>(entry);
  onTestFinished(() => subprocess.close());
  return subprocess;
}

/** A blocked task connects to this port, and the kernel closes its socket when its process ends. */
async function listenForBlockedTask() {
  const server = createServer();
  onTestFinished(() => void server.close());
  await once(server.listen(0, "127.0.0.1"), "listening");
  const connected = once(server, "connection");
  const ended = connected.then(
    ([socket]) => new Promise((resolve) => socket.on("error", resolve).on("close", resolve).resume()),
  );
  return { port: (server.address() as AddressInfo).port, connected, ended };
}

test("tasks run in order and share state, which survives an error but not an exit", async () => {
  const subprocess = startSubprocess();
  const onProgress = vi.fn();
  const results = await Promise.allSettled(
    ["count", "reject", "throw", "count", "exit", "count"].map((action) =>
      subprocess.runTask({ action }, { onProgress }),
    ),
  );
  expect(results).toMatchObject([
    { value: { callCount: 1 } },
    { reason: { code: "NOT_FOUND", message: "No such row." } },
    { reason: { cause: { message: "A bug." } } },
    { value: { callCount: 2 } },
    { reason: { message: "The subprocess exited before replying (3)." } },
    { value: { callCount: 1 } },
  ]);
  expect(onProgress).toHaveBeenNthCalledWith(2, { message: "reject" });
});

test("closing lets a pending task finish, and then ends the process", async () => {
  const subprocess = startSubprocess();
  const pending = subprocess.runTask({ action: "count" });
  subprocess.close();
  const { pid } = await pending;
  await vi.waitFor(() => expect(() => process.kill(pid, 0)).toThrow("ESRCH"), 30_000);
});

test("SIGKILL is not reported as a full heap", async () => {
  await expect(startSubprocess().runTask({ action: "kill" })).rejects.toBeInstanceOf(SubprocessKilledError);
});

test("the pool reuses a process after a success, but not after a failure", async () => {
  const runAction = (action: string) => runInSubprocess<object, Output>(entry, { action });
  const { pid } = await runAction("count");
  expect(await runAction("count")).toEqual({ pid, callCount: 2 });
  await expect(runAction("throw")).rejects.toThrow();
  expect((await runAction("count")).callCount).toBe(1);
});

test("aborting kills a blocked task", { timeout: 60_000 }, async () => {
  const { port, connected, ended } = await listenForBlockedTask();
  const controller = new AbortController();
  const task = startSubprocess().runTask({ action: "block", port }, { signal: controller.signal });
  await connected;
  controller.abort(new Error("Cancelled."));
  await expect(task).rejects.toThrow("Cancelled.");
  await ended;
});

test("a blocked task ends when its parent gets SIGKILL", { timeout: 60_000 }, async () => {
  const { port, connected, ended } = await listenForBlockedTask();
  const parent = spawn(process.execPath, [join(directory, "parent.js"), String(port)], { stdio: "ignore" });
  await connected;
  expect(parent.kill("SIGKILL")).toBe(true);
  await ended;
});
