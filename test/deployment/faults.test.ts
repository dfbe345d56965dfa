import { rmSync, statfsSync, writeFileSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import {
  countEstimates,
  waitForJob,
  waitForJobOutput,
  MODEL_FLAGS,
  publishRun,
  startImport,
  startRun,
} from "../testing/operations.ts";
import { spawnCommand } from "../testing/service.ts";
import { Site } from "../testing/site.ts";
import { createSite, createScratchDirectory, simulateScores } from "./testing/sites.ts";

const scores = await simulateScores();
const mountPoint = createScratchDirectory();

/** A store on a small file system of its own, which only the site's commands have mounted. */
async function createSmallDiskSite() {
  const mount = `mount -t tmpfs -o size=200m tmpfs ${mountPoint} && echo mounted && exec sleep 600`;
  const holder = spawnCommand(["-c", mount], {}, ["unshare", "--map-root-user", "--mount", "sh"]);
  await holder.waitFor(/mounted/);
  const enter = ["nsenter", `--target=${holder.pid}`, "--user", "--mount", "--preserve-credentials"];
  const site = new Site({ directory: join(mountPoint, "store") }, {}, enter);
  onTestFinished(() => site.killAll().finally(holder.kill));
  const disk = `/proc/${holder.pid}/root${mountPoint}`;
  const fillerFile = join(disk, "ballast");
  return {
    site,
    empty: () => rmSync(fillerFile, { force: true }),
    fill(bytesLeft: number) {
      const { bavail, bsize } = statfsSync(disk);
      try {
        writeFileSync(fillerFile, Buffer.alloc(Math.max(0, bavail * bsize - bytesLeft)));
      } catch (error) {
        // The server may have used some of the space since it was measured. The disk is then full.
        if ((error as NodeJS.ErrnoException).code !== "ENOSPC") throw error;
      }
    },
  };
}

test("on a full disk work is refused whole, and goes on once there is room", async () => {
  const { site, fill, empty } = await createSmallDiskSite();
  const { admin, stop } = await site.serve();
  const dataset = await waitForJobOutput(admin, startImport(admin, scores));
  const reference = await waitForJobOutput(admin, startRun(admin, dataset.id));
  const estimates = await countEstimates(admin, reference.id);
  const acknowledged = [dataset.id, reference.id];
  const errors: string[] = [];

  // Each amount of free space lets a step get a little further before it fails.
  for (const kilobytes of [0, 16, 64, 400, 700]) {
    for (const start of [() => startImport(admin, scores), () => startRun(admin, dataset.id)]) {
      fill(kilobytes * 1024);
      await waitForJobOutput(admin, start()).then(
        ({ id }) => acknowledged.push(id),
        ({ message }) => errors.push(message),
      );
      empty();
    }
  }
  expect(errors.length).toBeGreaterThan(3);
  for (const message of errors) expect(message).toMatch(/disk is full|audit log could not be written/);

  const run = await waitForJobOutput(admin, startRun(admin, dataset.id));
  await publishRun(admin, run.id);
  const { datasets, runs } = await admin.request(
    "{ datasets { nodes { id digest } } runs(finished: true) { nodes { id digest } } }",
  );
  for (const { digest } of datasets.nodes) expect(digest).toBe(dataset.digest);
  for (const { id, digest } of runs.nodes) {
    expect([digest, await countEstimates(admin, id)]).toEqual([reference.digest, estimates]);
  }
  expect([...datasets.nodes, ...runs.nodes].map(({ id }) => id)).toEqual(
    expect.arrayContaining(acknowledged),
  );

  fill(0);
  await stop();
  // The checkpoint at shutdown can free a segment of the write-ahead log.
  empty();
  fill(0);
  await expect(site.getOutput("import", "--scores", scores)).rejects.toThrow(
    "chalkline: The store's disk is full",
  );
  empty();
  await site.getOutput("audit", "verify");
});

test("a second server on an embedded store is refused, while commands share it with or without one", async () => {
  const site = await createSite(null);
  const addUsers = (...names: string[]) =>
    Promise.all(
      names.map((name) => site.getOutput("user", "add", `${name}@example.org`, "--role", "reviewer")),
    );
  await addUsers("first", "second", "third");
  const server = await site.serve();
  await expect(site.getOutput("serve", "--port", "0")).rejects.toThrow("Another process has the store");
  await addUsers("fourth", "fifth");
  await server.kill();
  expect((await site.getJson("user", "list")).users).toHaveLength(6);
  await site.getOutput("audit", "verify");
});

test("a fit that runs out of memory fails alone", async () => {
  const defaultHeapSite = await createSite(null);
  const dataset = await defaultHeapSite.getJson("import", "--scores", scores);
  const smallHeapSite = new Site(defaultHeapSite.location, { CHALKLINE_JOB_HEAP_MB: "8" });
  onTestFinished(() => smallHeapSite.killAll());
  const { admin, stop } = await smallHeapSite.serve();

  const job = await waitForJob(admin, await startRun(admin, dataset.id));
  expect(job).toMatchObject({ state: "FAILED", errorCode: "LIMIT_EXCEEDED", run: { digest: null } });
  expect(job.errorMessage).toContain("ran out of memory");
  expect(await countEstimates(admin, job.run.id)).toBe(0);
  expect((await waitForJob(admin, await startImport(admin, scores))).errorCode).toBe("LIMIT_EXCEEDED");
  expect((await stop()).status).toBe(0);

  expect(await readdir(join(defaultHeapSite.location.directory, "uploads"))).toEqual([]);
  expect((await defaultHeapSite.getJson("run", dataset.id, ...MODEL_FLAGS)).digest).toMatch(/^[0-9a-f]{64}$/);
  await defaultHeapSite.getOutput("audit", "verify");
});
