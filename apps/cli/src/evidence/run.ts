import { graphql } from "@chalkline/api-client";
import { ChalklineError } from "@chalkline/estimation/internal";
import { printJson } from "../output/print.ts";
import { executeOperation, withStoreClient } from "../store/client.ts";
import { saveOrPrint } from "../store/downloads.ts";
import type { ReportFlags, StoreFlags } from "../store/options.ts";

const REPLAY = graphql(`
  mutation ReplayRun($id: ID!) {
    replayRun(id: $id) {
      matches
      exact
      message
      loggedDigest
      recomputedDigest
      loggedEngineVersion
      engineVersion
      largestDifference {
        path
        stored
        recomputed
        size
      }
    }
  }
`);

const KEY_FINGERPRINT = graphql(`
  query KeyFingerprint {
    checkpoint {
      keyFingerprint
    }
  }
`);

const WITHDRAW = graphql(`
  mutation WithdrawRun($id: ID!, $reason: String!) {
    withdrawRun(id: $id, reason: $reason) {
      id
    }
  }
`);

const REQUIRE_SIGN_OFF = graphql(`
  mutation RequireSignOff($required: Boolean!) {
    requireSignOff(required: $required)
  }
`);

export async function replayRun(id: string, flags: ReportFlags): Promise<void> {
  const { replayRun: replay } = await withStoreClient(flags, (client) =>
    executeOperation(client, REPLAY, { id }),
  );
  if (flags.json) printJson(replay);
  if (!replay.matches) throw new ChalklineError("VERIFICATION_FAILED", replay.message);
  if (flags.json) return;
  console.log(replay.message);
  if (replay.exact) console.log(`The digests match: ${replay.recomputedDigest}`);
}

export async function saveBundle(id: string, flags: StoreFlags & { out: string }): Promise<void> {
  const { checkpoint } = await withStoreClient(flags, async (client) => {
    await client.download(`runs/${encodeURIComponent(id)}/bundle.zip`, flags.out);
    return executeOperation(client, KEY_FINGERPRINT, {});
  });
  console.log(`Wrote ${flags.out}, signed by the key ${checkpoint.keyFingerprint}`);
}

export function exportLineage(id: string, flags: StoreFlags & { out?: string }): Promise<void> {
  return withStoreClient(flags, (client) =>
    saveOrPrint(client, `runs/${encodeURIComponent(id)}/openlineage.jsonl`, flags.out),
  );
}

export async function withdrawRun(id: string, flags: StoreFlags & { reason: string }): Promise<void> {
  await withStoreClient(flags, (client) => executeOperation(client, WITHDRAW, { id, reason: flags.reason }));
  console.log(`Withdrew run ${id}.`);
}

export async function setSignOffRequired(required: boolean, flags: StoreFlags): Promise<void> {
  await withStoreClient(flags, (client) => executeOperation(client, REQUIRE_SIGN_OFF, { required }));
  console.log(`Publishing ${required ? "needs a" : "needs no"} reviewer's sign-off.`);
}
