import { parentPort, workerData } from "node:worker_threads";
import { openPglite } from "./pglite.ts";
import type { ThreadReply, ThreadRequest } from "./thread.ts";

/** PostgreSQL writes 8 kB at a time. A long response is sent in parts, so that parsing overlaps execution. */
const CHUNKS_PER_REPLY = 32;

const port = parentPort as NonNullable<typeof parentPort>;
const sendReply = (message: ThreadReply): void => port.postMessage(message);

// PostgreSQL cannot continue after a panic, but a new thread recovers from the write-ahead log.
const database = await openPglite(workerData as string, (panic) => {
  sendReply({ panic });
  process.exit(1);
});

async function executeRequest(request: ThreadRequest): Promise<void> {
  if (request === "close") {
    await database.close();
    process.exit(0);
  }
  const { connection, bytes } = request;
  const isStartup = bytes[0] === 0;
  if (isStartup) await database.exec("ROLLBACK; SELECT pg_advisory_unlock_all(); DEALLOCATE ALL");
  let chunks: Uint8Array[] = [];
  const flushChunks = (): void => {
    const responseBytes = new Uint8Array(Buffer.concat(chunks));
    port.postMessage({ connection, bytes: responseBytes } satisfies ThreadReply, [responseBytes.buffer]);
    chunks = [];
  };
  await database.execProtocolRawStream(bytes, {
    syncToFs: false,
    onRawData: (chunk) => chunks.push(chunk.slice()) >= CHUNKS_PER_REPLY && flushChunks(),
  });
  flushChunks();
}

let queue = Promise.resolve();
port.on("message", (request: ThreadRequest) => {
  queue = queue.then(() => executeRequest(request));
});
sendReply("ready");
