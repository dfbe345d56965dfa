import { ChalklineError } from "@chalkline/estimation/internal";
import {
  type AuditEvent,
  auditEvent,
  toCanonicalJson,
  ENTRY_VERSION,
  hashLeaf,
  type LogEntry,
  NoteSigner,
  signCheckpoint,
  listSubjectTags,
} from "@chalkline/ledger/internal";
import { memoizeByStore } from "../../platform/cache/memoize-by-store.ts";
import type { AuditEntry, AuditHead, Prisma } from "../../platform/database/prisma.ts";
import { getRequestScope, runOutsideRequest } from "../../platform/scheduling/request-scope.ts";
import type { UserScheduler } from "../../platform/scheduling/user-scheduler.ts";
import type { Store } from "../../platform/store/store.ts";
import { type Actor, buildAttribution } from "./actor.ts";
import { HEAD_ID, verifyHead } from "./head.ts";

type EntryDraft = Omit<LogEntry, "index" | "time">;

type WrittenEntry = Pick<AuditEntry, "index" | "body">;

interface PendingEntry {
  readonly draft: EntryDraft;
  readonly scheduler: UserScheduler | undefined;
  readonly resolve: (entry: WrittenEntry) => void;
  readonly reject: (error: unknown) => void;
}

const MAX_BATCH_SIZE = 500;
/** From about this length, indexing an entry's subjects takes longer than the commit that its batch shares. */
const LARGE_ENTRY_LENGTH = 4000;

/** Records the time of a batch for the users of its large entries, in proportion to their length. */
function recordLargeEntries(batch: PendingEntry[], entries: WrittenEntry[], milliseconds: number): void {
  const totalLength = entries.reduce((total, { body }) => total + body.length, 0);
  entries.forEach(({ body: { length } }, index) => {
    if (length >= LARGE_ENTRY_LENGTH)
      batch[index].scheduler?.recordBusyTime((milliseconds * length) / totalLength);
  });
}

const buildDraft = (actor: Actor, event: AuditEvent): EntryDraft => ({
  version: ENTRY_VERSION,
  ...buildAttribution(actor),
  event: auditEvent.parse(event),
});

/** The only writer of the log. Any number of processes may each have one. */
class AuditLog {
  readonly signer: NoteSigner;
  private readonly store: Store;
  private readonly pending: PendingEntry[] = [];
  private committing = false;

  constructor(store: Store) {
    this.store = store;
    this.signer = new NoteSigner(store.keys.checkpoint);
  }

  /** Logs a change inside its transaction. Call it last: it holds the log's lock until the commit. */
  async append(tx: Prisma.TransactionClient, actor: Actor, ...events: AuditEvent[]): Promise<void> {
    await this.write(
      tx,
      events.map((event) => buildDraft(actor, event)),
    );
  }

  /**
   * Logs a read or a denial, and resolves once that is durable. Entries that arrive during one commit share
   * the next. Never call it inside a transaction.
   */
  record(actor: Actor, event: AuditEvent): Promise<WrittenEntry> {
    return new Promise((resolve, reject) => {
      const scheduler = getRequestScope()?.scheduler;
      this.pending.push({ draft: buildDraft(actor, event), scheduler, resolve, reject });
      if (!this.committing) void runOutsideRequest(() => this.commitPending());
    });
  }

  private async commitPending(): Promise<void> {
    this.committing = true;
    while (this.pending.length > 0) {
      // The embedded database never yields to the event loop, so without this every batch would hold one entry.
      await new Promise(setImmediate);
      const batch = this.pending.splice(0, MAX_BATCH_SIZE);
      const drafts = batch.map(({ draft }) => draft);
      try {
        let startTime = 0;
        const entries = await this.store.transaction((tx) => {
          startTime = performance.now();
          return this.write(tx, drafts);
        });
        recordLargeEntries(batch, entries, performance.now() - startTime);
        batch.forEach(({ resolve }, position) => resolve(entries[position]));
      } catch (error) {
        for (const { reject } of batch) reject(error);
      }
    }
    this.committing = false;
  }

  private async write(tx: Prisma.TransactionClient, drafts: readonly EntryDraft[]): Promise<WrittenEntry[]> {
    try {
      const [head] = await tx.$queryRaw<
        AuditHead[]
      >`SELECT * FROM "AuditHead" WHERE id = ${HEAD_ID} FOR UPDATE`;
      const tree = verifyHead(head, this.signer.verifier);
      const time = new Date().toISOString();
      const rows = drafts.map((draft) => {
        const index = tree.size;
        const body = toCanonicalJson({ ...draft, index, time });
        const hashes = `\\x${Buffer.concat(tree.append(hashLeaf(body))).toString("hex")}`;
        const { actor, event } = draft;
        return {
          index,
          body,
          hashes,
          time,
          action: event.action,
          actorId: actor?.id,
          about: listSubjectTags(event),
        };
      });
      const checkpoint = signCheckpoint({ size: tree.size, root: tree.computeRoot() }, this.signer);
      await tx.$executeRaw`
        WITH added AS (
          INSERT INTO "AuditEntry"
          SELECT * FROM json_populate_recordset(NULL::"AuditEntry", ${JSON.stringify(rows)}::text::json)
        )
        UPDATE "AuditHead"
        SET size = ${tree.size}, frontier = ${Buffer.concat(tree.subtrees)}, checkpoint = ${checkpoint}
        WHERE id = ${HEAD_ID}`;
      return rows;
    } catch (cause) {
      if (cause instanceof ChalklineError) throw cause;
      this.store.log.error({ err: cause }, "audit write failed");
      throw new ChalklineError("UNAVAILABLE", "The audit log could not be written, so nothing was done.", {
        cause,
      });
    }
  }
}

export const getAuditLog = memoizeByStore((store) => new AuditLog(store));
