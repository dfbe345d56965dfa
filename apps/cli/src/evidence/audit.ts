import { writeFile } from "node:fs/promises";
import { graphql, loadAllNodes } from "@chalkline/api-client";
import { ChalklineError } from "@chalkline/estimation/internal";
import { formatTables } from "../output/format-tables.ts";
import { printJson } from "../output/print.ts";
import { executeOperation, withStoreClient } from "../store/client.ts";
import { saveOrPrint } from "../store/downloads.ts";
import type { ReportFlags, StoreFlags } from "../store/options.ts";
import { readText } from "./files.ts";

export interface VerifyStoreFlags extends ReportFlags {
  readonly checkpoint?: string;
}

export interface DisclosureFlags extends ReportFlags {
  readonly teacher?: string;
  readonly student?: string;
}

const VERIFY = graphql(`
  mutation VerifyAudit($checkpoint: String) {
    verifyAudit(checkpoint: $checkpoint) {
      intact
      problem
      checkpoint {
        size
        rootHash
      }
      entries
      datasets
      destroyedDatasets
      runs
      records
    }
  }
`);

const CHECKPOINT = graphql(`
  query Checkpoint {
    checkpoint {
      signedNote
      publicKey
      keyFingerprint
    }
  }
`);

const DISCLOSURES = graphql(`
  query Disclosures($teacher: ID, $student: ID, $grouped: Boolean, $after: String) {
    disclosures(teacherId: $teacher, studentId: $student, grouped: $grouped, first: 1000, after: $after) {
      nodes {
        index
        time
        actor
        role
        purpose
        action
        fields
        seen
      }
      pageInfo {
        hasNextPage
        endCursor
      }
    }
  }
`);

export async function verifyStore(flags: VerifyStoreFlags): Promise<void> {
  const checkpoint = flags.checkpoint === undefined ? null : await readText(flags.checkpoint);
  const { verifyAudit: result } = await withStoreClient(flags, (client) =>
    executeOperation(client, VERIFY, { checkpoint }),
  );
  if (flags.json) printJson(result);
  if (result.problem !== null) throw new ChalklineError("VERIFICATION_FAILED", result.problem);
  if (flags.json) return;
  const destroyed = result.destroyedDatasets > 0 ? ` (${result.destroyedDatasets} destroyed on record)` : "";
  console.log(
    `The store is intact. Log entries: ${result.entries}. Datasets: ${result.datasets}${destroyed}. ` +
      `Runs: ${result.runs}. Other records: ${result.records}.`,
  );
  console.log(
    result.checkpoint === null
      ? "To rule out a history that the key's holder rewrote, give a checkpoint saved earlier with --checkpoint."
      : `The log has only grown since your checkpoint, of ${result.checkpoint.size} entries with root ${result.checkpoint.rootHash}.`,
  );
}

export async function saveCheckpoint(flags: StoreFlags & { out?: string }): Promise<void> {
  const { checkpoint } = await withStoreClient(flags, (client) => executeOperation(client, CHECKPOINT, {}));
  const { signedNote } = checkpoint;
  if (signedNote === null)
    throw new ChalklineError("NOT_FOUND", "The log is empty, so it has no checkpoint.");
  if (flags.out === undefined) return void process.stdout.write(signedNote);
  // Never overwrite a checkpoint: the older one is the evidence that newer ones are checked against.
  await writeFile(flags.out, signedNote, { flag: "wx" }).catch(({ message }: Error) => {
    throw new ChalklineError("INVALID_INPUT", `Could not write ${flags.out}: ${message}`);
  });
}

export async function printKey(flags: StoreFlags): Promise<void> {
  const { checkpoint } = await withStoreClient(flags, (client) => executeOperation(client, CHECKPOINT, {}));
  console.log(checkpoint.publicKey);
  console.error(`Its fingerprint is ${checkpoint.keyFingerprint}`);
}

export function exportLog(filter: URLSearchParams, flags: StoreFlags & { out?: string }): Promise<void> {
  return withStoreClient(flags, (client) =>
    saveOrPrint(client, `audit/log.jsonl?${filter.toString()}`, flags.out),
  );
}

export async function listDisclosures({ teacher, student, ...flags }: DisclosureFlags): Promise<void> {
  if ((teacher ?? student) === undefined)
    throw new ChalklineError("INVALID_INPUT", "Give --teacher or --student.");
  const disclosures = await withStoreClient(flags, (client) =>
    loadAllNodes(
      async (after) =>
        (await executeOperation(client, DISCLOSURES, { teacher, student, grouped: !flags.json, after }))
          .disclosures,
    ),
  );
  if (flags.json) return printJson({ disclosures });
  const rows = disclosures.map(({ time, actor, role, purpose, action, fields, seen }) => [
    time,
    actor,
    role,
    purpose,
    fields.join(", ") || action,
    seen.join("; "),
  ]);
  const title = `Who has seen the data of ${teacher ?? student}`;
  console.log(
    formatTables([{ title, columns: ["time", "who", "role", "purpose", "through", "seen"], rows }]),
  );
}
