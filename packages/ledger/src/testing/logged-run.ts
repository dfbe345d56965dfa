import { createHash } from "node:crypto";
import { runModel, simulateDistrict } from "@chalkline/estimation/internal";
import { unzipSync } from "fflate";
import { toCanonicalJson, computeJsonDigest } from "../digests/hash.ts";
import { computePanelDigest } from "../digests/panel-codec.ts";
import { computeRunDigests } from "../digests/result-digest.ts";
import { encodeSeal, packArchive } from "../evidence/archive.ts";
import type { BundleParts } from "../evidence/bundle-parts.ts";
import { packBundle, type UnsealedBundle } from "../evidence/bundle.ts";
import { pseudonymisePanel, pseudonymiseResult } from "../evidence/pseudonymise.ts";
import { signCheckpoint } from "../log/checkpoint.ts";
import type { AuditEvent } from "../log/events.ts";
import { toHex } from "../log/proven-entries.ts";
import { computeNaiveInclusion, computeNaiveRoot } from "./naive-merkle.ts";
import { createSigner } from "./signer.ts";

/** A small simulated run, in a log that is kept in memory. */
export function createLoggedRun(model: string, engineVersion?: string) {
  const { panel } = simulateDistrict({
    schools: 3,
    districts: model.startsWith("district") ? 3 : 1,
    years: 4,
    classSize: 14,
    persistentVariance: 0.08,
  });
  const run = runModel(model, panel, model.endsWith("composite") ? {} : { subject: "math" });
  const signer = createSigner();
  const bodies: string[] = [];

  const logAndProve = (event: AuditEvent) => {
    const actor = { id: "1", email: "admin@example.org", role: "admin" };
    const index = bodies.length;
    bodies.push(
      toCanonicalJson({
        version: 1,
        index,
        time: "2026-06-01T00:00:00.000Z",
        actor,
        purpose: "audit",
        event,
      }),
    );
    const leaves = bodies.map((body) => Buffer.from(body));
    return {
      publicKey: signer.verifier.toString(),
      checkpoint: signCheckpoint({ size: leaves.length, root: computeNaiveRoot(leaves) }, signer),
      entries: [{ body: bodies[index], proof: toHex(computeNaiveInclusion(index, leaves)) }],
    };
  };

  const ids = { runId: "run", datasetId: "dataset" };
  logAndProve({ action: "data.read", fields: ["runs"] });
  const proofs = logAndProve({
    action: "run.finished",
    ...ids,
    model,
    engineVersion: engineVersion ?? run.engineVersion,
    panelDigest: computePanelDigest(panel),
    detailsDigest: computeJsonDigest("details"),
    recordDigest: computeJsonDigest("record"),
    ...computeRunDigests(run, panel),
  });

  const pseudonymisedPanel = pseudonymisePanel(panel, (kind, id) =>
    createHash("sha256").update(`${kind}:${id}`).digest("hex").slice(0, 16),
  );
  const { read, used, exclusions } = run.rows;
  const parts: BundleParts = {
    panel: pseudonymisedPanel,
    result: pseudonymiseResult(run.result, pseudonymisedPanel),
    settings: run.settings,
    intakeSteps: [],
    modelSteps: run.lineage,
    rows: { read, used, exclusions },
    proofs,
  };

  const appendSeal = (contents: Uint8Array, digests: UnsealedBundle["digests"]) =>
    Buffer.concat([contents, encodeSeal(logAndProve({ action: "run.bundled", ...ids, ...digests }))]);

  /** With `changes` or `files`, a forgery by someone who holds the signing key. */
  const bundle = (changes: Partial<BundleParts> = {}, files: Record<string, Buffer> = {}) => {
    const { contents, digests } = packBundle({ ...parts, ...changes });
    const packed = packArchive({ ...unzipSync(appendSeal(contents, digests)), ...files });
    return appendSeal(packed.contents, { ...digests, contentsDigest: packed.contentsDigest });
  };
  return { panel, run, signer, proofs, parts, bundle };
}
