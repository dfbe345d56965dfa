import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { loadCountedStudents, submitCorrection } from "../../apps/server/src/testing/dispute.ts";
import { getPinnedPath, readPinnedFile, readPinnedRuns, RELEASED_VERSIONS } from "../released/pinned-runs.ts";
import { getCommandOutput } from "../testing/service.ts";
import { ADMIN, type Client, Site } from "../testing/site.ts";
import { createScratchDirectory } from "./testing/sites.ts";

const TYPE_QUERY = `query ($name: String!) {
  __type(name: $name) { fields { name type { name ofType { name ofType { name ofType { name ofType { name ofType { name } } } } } } } }
}`;

/** A selection set with every field of the type, at every depth. Empty for a scalar. */
async function selectAllFields(client: Client, name: string): Promise<string> {
  const { fields } = (await client.request(TYPE_QUERY, { name })).__type;
  if (!fields) return "";
  const getTypeName = (type) => type.name ?? getTypeName(type.ofType);
  const selections = await Array.fromAsync(fields, async (field) => {
    const typeName = getTypeName(field.type);
    return /^(String|Int|Float|Boolean)$/.test(typeName)
      ? field.name
      : `${field.name} ${await selectAllFields(client, typeName)}`;
  });
  return `{ ${selections.join(" ")} }`;
}

describe.each(RELEASED_VERSIONS)("a store with every model and study of version %s", (version) => {
  const directory = createScratchDirectory();
  const site = new Site({ directory: join(directory, "store") });
  const runs = readPinnedRuns(version);
  const bundledRun = runs.find(({ label }) => label === "teacher-year, csem")!;
  let admin: Client;
  let selection: string;

  beforeAll(async () => {
    execFileSync("tar", ["-xf", getPinnedPath(version, "store.tar.xz"), "--directory", directory]);
    site.token = Promise.resolve(await site.getOutput("token", ADMIN));
    ({ admin } = await site.serve());
    const types = { settings: "RunSettings", summary: "ModelSummary", result: "StudyResult" };
    const fields = Object.entries(types).map(
      async ([field, type]) => `${field} ${await selectAllFields(admin, type)}`,
    );
    selection = (await Promise.all(fields)).join(" ");
  });
  afterAll(() => site.killAll());

  test.each(runs.map((run) => [run.label, run] as const))(
    "serves and replays %s",
    async (_, { id, digest, kind }) => {
      const { run } = await admin.request(`{ run(id: "${id}") { digest tables { title } ${selection} } }`);
      expect(run.digest).toBe(digest);
      expect(kind === "model" ? run.summary : run.result).not.toBeNull();
      const { replayRun } = await admin.request(`mutation { replayRun(id: "${id}") { matches message } }`);
      expect(replayRun.matches, replayRun.message).toBe(true);
      if (kind === "study") return;
      const { estimates } = await admin.request(
        `{ estimates(runId: "${id}", first: 1) { nodes { estimate explanation { parts { contribution } } } } }`,
      );
      const [{ estimate, explanation }] = estimates.nodes;
      expect(explanation.parts.reduce((total, part) => total + part.contribution, 0)).toBeCloseTo(
        estimate ?? 0,
        9,
      );
    },
  );

  test("exports a bundle that verifies with the released receipt", async () => {
    const bundle = join(directory, "bundle.zip");
    await site.getOutput("bundle", bundledRun.id, "--out", bundle);
    const evidence = [
      "--key",
      getPinnedPath(version, "public.key"),
      "--receipt",
      getPinnedPath(version, "receipt.json"),
    ];
    const verified = JSON.parse(await getCommandOutput(["verify", bundle, ...evidence, "--json"]));
    expect(verified).toMatchObject({ verified: true, resultDigest: bundledRun.digest });
  });

  test("exports the released receipt's estimate and proof again", async () => {
    const released = JSON.parse(readPinnedFile(version, "receipt.json").toString());
    const { unitId, year } = released.estimate;
    const path = join(directory, "receipt.json");
    await site.getOutput("receipt", bundledRun.id, unitId, "--span=year", `--year=${year}`, "--out", path);
    expect(JSON.parse(readFileSync(path, "utf8"))).toMatchObject({
      ...released,
      log: { publicKey: released.log.publicKey },
    });
  });

  test("runs a new study on a released run", async () => {
    const { run } = await admin.request(`{ run(id: "${bundledRun.id}") { dataset { id } } }`);
    const study = await site.getJson("run", run.dataset.id, "--study", "stability", "--of", bundledRun.id);
    expect(study.result.units).toBeGreaterThan(0);
  });

  test("repeats a released run with its legacy settings when a correction is accepted", async () => {
    const { estimates } = await admin.request(
      `{ estimates(runId: "${bundledRun.id}", first: 1) { nodes { id } } }`,
    );
    const [{ studentId, actual }] = await loadCountedStudents(admin, estimates.nodes[0].id);
    const change = { kind: "SCORE", studentId, ...actual, score: actual.score + 60 };
    const correctionId = await submitCorrection(admin, estimates.nodes[0].id, change);
    const preview = await site.getJson("correction", "preview", correctionId);
    const { runIds } = await site.getJson("correction", "accept", correctionId, "--reason", "Checked.");
    const { comparison } = await admin.request(
      `{ comparison: compareRuns(beforeId: "${bundledRun.id}", afterId: "${runIds[0]}") { inputs { part name } } }`,
    );
    expect(comparison.inputs.filter(({ part }) => part === "SETTINGS")).toEqual([]);
    const { changes } = await site.getJson("compare", bundledRun.id, runIds[0]);
    expect(changes[0].change).toBeCloseTo(preview.changes[0].change, 9);
  });

  test("passes the audit", async () => {
    expect(await site.getJson("audit", "verify")).toMatchObject({ intact: true });
  });
});
