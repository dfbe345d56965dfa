import { ChalklineError } from "@chalkline/estimation/internal";
import { throwVerificationError, openCheckpoint } from "@chalkline/ledger/internal";
import type { Actor } from "../../core/audit/actor.ts";
import { verifyHead } from "../../core/audit/head.ts";
import { getAuditLog } from "../../core/audit/log.ts";
import type { Store } from "../../platform/store/store.ts";
import { takeSnapshot } from "./snapshot.ts";
import { verifyDatasets, verifyDirectory, verifyDistricts } from "./verify-datasets.ts";
import { verifyLog } from "./verify-log.ts";
import { verifyRecords } from "./verify-records.ts";
import { verifyRuns } from "./verify-runs.ts";

export interface StoreVerification {
  intact: boolean;
  problem: string | null;
  checkpoint: { size: number; rootHash: string } | null;
  entries: number;
  datasets: number;
  destroyedDatasets: number;
  runs: number;
  records: number;
}

const CHECKPOINT_WORDS = /^(\S+) (\d+) ([\w+/]{43}=)((?: — \S+ [\w+/]{90,}={0,2})+)$/;

/** Rebuilds the signed bytes from the note's words, since editors, forms and mail change its white space. */
function parseCheckpointText(text: string): string {
  const match = CHECKPOINT_WORDS.exec(text.trim().replace(/\s+/g, " "));
  if (!match) {
    throw new ChalklineError(
      "INVALID_INPUT",
      "That is not a whole checkpoint, so nothing was checked. A checkpoint has the log's name, its size, " +
        "its root hash, and a signature line that starts with a long dash. Give the saved file.",
    );
  }
  const [, name, size, root, signatures] = match;
  return `${name}\n${size}\n${root}\n${signatures.replaceAll(" — ", "\n— ")}\n`;
}

async function runChecks(
  store: Store,
  report: StoreVerification,
  savedCheckpoint?: string | null,
): Promise<void> {
  const { verifier } = getAuditLog(store).signer;
  const saved =
    savedCheckpoint == null
      ? undefined
      : openCheckpoint(parseCheckpointText(savedCheckpoint), verifier, "Your checkpoint");
  report.checkpoint = saved ? { size: saved.size, rootHash: saved.root.toString("hex") } : null;
  const snapshot = await takeSnapshot(store);
  const tree = verifyHead(snapshot.head, verifier);
  const changes = await verifyLog(store, { size: tree.size, root: tree.computeRoot() }, saved);
  const { _min, _max } = snapshot.indexes;
  if ((_min.index ?? 0) < 0 || (_max.index ?? -1) >= tree.size) {
    throwVerificationError(`The log holds entries beyond the ${tree.size} that were signed.`);
  }
  report.entries = tree.size;
  report.records = verifyRecords(snapshot, changes);
  report.destroyedDatasets = await verifyDatasets(store, snapshot);
  verifyDirectory(store, snapshot);
  report.datasets = snapshot.datasets.length;
  await verifyRuns(store, snapshot, changes);
  report.runs = snapshot.runs.length;
  verifyDistricts(snapshot, changes);
}

/** Checks the log against its signed head, then all that is stored against the log. Stops at the first mismatch. */
export async function verifyStore(
  store: Store,
  actor: Actor,
  savedCheckpoint?: string | null,
): Promise<StoreVerification> {
  const counts = { entries: 0, datasets: 0, destroyedDatasets: 0, runs: 0, records: 0 };
  const report: StoreVerification = { intact: true, problem: null, checkpoint: null, ...counts };
  try {
    await runChecks(store, report, savedCheckpoint);
  } catch (error) {
    if (!(error instanceof ChalklineError && error.code === "VERIFICATION_FAILED")) throw error;
    Object.assign(report, { intact: false, problem: error.message });
  }
  const { intact, entries, checkpoint } = report;
  await getAuditLog(store)
    .record(actor, { action: "log.verified", intact, entries, ...(checkpoint && { checkpoint }) })
    .catch((error: unknown) => {
      // A damaged log may take no more entries, and that must not hide what is wrong with it.
      if (intact) throw error;
    });
  return report;
}
