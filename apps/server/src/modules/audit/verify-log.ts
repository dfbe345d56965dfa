import {
  type AuditEvent,
  throwVerificationError,
  Frontier,
  hashLeaf,
  type LogEntry,
  listSubjectTags,
  type TreeHead,
} from "@chalkline/ledger/internal";
import type { Store } from "../../platform/store/store.ts";

/** Two texts with a line for each row, which the database builds and we split in half the time that JSON takes. */
interface LogPage {
  readonly rows: number;
  readonly bodies: string;
  /** The other columns, between tabs. */
  readonly columns: string;
}

/** Small enough that checking one page keeps no request waiting for long. */
const PAGE_SIZE = 2000;

async function fetchPage(store: Store, start: number, end: number): Promise<LogPage> {
  const [page] = await store.db.$queryRaw<LogPage[]>`
    SELECT count(*)::int AS rows, string_agg(body, chr(10)) AS bodies, string_agg(concat(
      index, chr(9), encode(hashes, 'hex'), chr(9), round(date_part('epoch', time) * 1000), chr(9),
      action, chr(9), "actorId", chr(9), to_json(about)
    ), chr(10)) AS columns
    FROM (SELECT * FROM "AuditEntry" WHERE index >= ${start} AND index < ${end} ORDER BY index) page`;
  return page;
}

function splitPageLines(
  { rows, bodies, columns }: LogPage,
  start: number,
): [bodies: string[], columns: string[]] {
  if (rows === 0) return [[], []];
  const lines: [string[], string[]] = [bodies.split("\n"), columns.split("\n")];
  if (lines.every(({ length }) => length === rows)) return lines;
  // Otherwise one row could pose as two, and the second be deleted.
  return throwVerificationError(
    `One of log entries ${start} to ${start + rows - 1} was edited: it holds a line break.`,
  );
}

/** Prefetches the next page while the caller verifies the current one. */
async function* streamLogPages(
  store: Store,
  size: number,
): AsyncGenerator<ReturnType<typeof splitPageLines>> {
  const fetchFrom = (start: number): Promise<LogPage> =>
    fetchPage(store, start, Math.min(start + PAGE_SIZE, size));
  let nextPage = fetchFrom(0);
  for (let start = 0; start < size; start += PAGE_SIZE) {
    const page = await nextPage;
    nextPage = fetchFrom(start + PAGE_SIZE);
    // A verification error may end the iteration before this page is awaited.
    nextPage.catch(() => {});
    await new Promise(setImmediate);
    yield splitPageLines(page, start);
  }
}

function parseEntryBody(index: number, body: string): { entry: LogEntry; about: string[] } {
  try {
    const entry = JSON.parse(body) as LogEntry;
    return { entry, about: listSubjectTags(entry.event) };
  } catch {
    return throwVerificationError(`Log entry ${index} was edited: it is no longer an entry.`);
  }
}

function checkHashes(index: number, stored: string, computed: readonly Buffer[]): void {
  const height = computed.findIndex((hash, level) => !stored.startsWith(hash.toString("hex"), 64 * level));
  if (height === 0) throwVerificationError(`Log entry ${index} was edited: it does not match its hash.`);
  if (height > 0) {
    throwVerificationError(
      `One of log entries ${index + 1 - 2 ** height} to ${index} was edited: they do not match their hash.`,
    );
  }
}

function checkRow(tree: Frontier, body: string, columns: string): AuditEvent {
  const index = tree.size;
  const hashesStart = columns.indexOf("\t") + 1;
  const hashesEnd = columns.indexOf("\t", hashesStart);
  if (Number(columns.slice(0, hashesStart)) !== index)
    throwVerificationError(`Log entry ${index} was deleted.`);
  const { entry, about } = parseEntryBody(index, body);
  if (entry.index !== index)
    throwVerificationError(`The log was reordered: place ${index} holds entry ${entry.index}.`);
  checkHashes(index, columns.slice(hashesStart, hashesEnd), tree.append(hashLeaf(body)));
  // With these changed, a search would miss an entry that is still there.
  const { time, event, actor } = entry;
  if (
    columns.slice(hashesEnd + 1) !==
    `${Date.parse(time)}\t${event.action}\t${actor?.id ?? ""}\t${JSON.stringify(about)}`
  ) {
    throwVerificationError(
      `Log entry ${index} was edited: the columns that it is searched by do not match it.`,
    );
  }
  return event;
}

/** Hashes every entry up to `signed`, and returns the events that changed something. */
export async function verifyLog(store: Store, signed: TreeHead, saved?: TreeHead): Promise<AuditEvent[]> {
  if (saved && saved.size > signed.size) {
    throwVerificationError(
      `The log was shortened: it has ${signed.size} entries, and your checkpoint was signed for ${saved.size}.`,
    );
  }
  const tree = new Frontier();
  const changes: AuditEvent[] = [];
  for await (const [bodies, columns] of streamLogPages(store, signed.size)) {
    for (const [row, body] of bodies.entries()) {
      const event = checkRow(tree, body, columns[row]);
      if (event.action !== "data.read" && event.action !== "access.denied") changes.push(event);
      if (tree.size === saved?.size && !tree.computeRoot().equals(saved.root)) {
        throwVerificationError(
          `The log was rewritten: its first ${saved.size} entries are not those of your checkpoint.`,
        );
      }
    }
  }
  if (tree.size < signed.size) {
    throwVerificationError(
      `The log's tail was cut: ${signed.size} entries were signed, and entry ${tree.size} onward was deleted.`,
    );
  }
  if (!tree.computeRoot().equals(signed.root))
    throwVerificationError("The log was rewritten: it does not match its signed checkpoint.");
  return changes;
}
