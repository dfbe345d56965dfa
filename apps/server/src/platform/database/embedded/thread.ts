import { once } from "node:events";
import { Duplex } from "node:stream";
import { setFlagsFromString } from "node:v8";
import { Worker } from "node:worker_threads";

interface Packet {
  readonly connection: number;
  readonly bytes: Uint8Array;
}

export type ThreadRequest = Packet | "close";
export type ThreadReply = Packet | "ready" | { readonly panic: string };

/**
 * The WebAssembly that a function executes before V8 optimises it, in bytes: ten times the default, with which a short
 * command spends a core on optimising PostgreSQL's start-up code.
 */
const TIERING_BUDGET = 130_000_000;
const TERMINATE = "X".charCodeAt(0);

/** The socket interface that pg uses. Writes in one tick form one packet, since PGlite cannot block for input. */
class ThreadSocket extends Duplex {
  readonly #send: (bytes: Uint8Array) => void;
  #pending: Buffer[] = [];

  constructor(send: (bytes: Uint8Array) => void) {
    super();
    this.#send = send;
  }

  connect(): void {
    queueMicrotask(() => this.emit("connect"));
  }

  setNoDelay(): void {}

  ref(): void {}

  override _read(): void {}

  override _write(chunk: Buffer, _encoding: string, done: () => void): void {
    if (this.#pending.push(chunk) === 1) queueMicrotask(() => this.#flush());
    done();
  }

  #flush(): void {
    const bytes = new Uint8Array(Buffer.concat(this.#pending));
    this.#pending = [];
    if (bytes[0] === TERMINATE) this.destroy();
    else this.#send(bytes);
  }
}

/**
 * PGlite in a thread of its own, speaking PostgreSQL's wire protocol to one connection at a time.
 * The rest of the server therefore has one driver, and queries do not block requests.
 */
export class DatabaseThread {
  readonly ready: Promise<void>;
  readonly #path: string;
  #worker: Worker | null = null;
  #socket: ThreadSocket | null = null;
  #connection = 0;

  constructor(path: string) {
    this.#path = path;
    setFlagsFromString(`--wasm-tiering-budget=${TIERING_BUDGET}`);
    const worker = this.#start();
    this.ready = once(worker, "message").then(([first]: ThreadReply[]) => {
      if (typeof first === "object" && "panic" in first) throw createPanicError(first.panic);
    });
  }

  connect(): Duplex {
    const connection = ++this.#connection;
    const worker = this.#worker ?? this.#start();
    this.#socket = new ThreadSocket((bytes) => {
      worker.postMessage({ connection, bytes } satisfies ThreadRequest, [bytes.buffer as ArrayBuffer]);
    });
    return this.#socket;
  }

  async close(): Promise<void> {
    const worker = this.#worker;
    if (!worker) return;
    worker.postMessage("close" satisfies ThreadRequest);
    await new Promise((resolve) => worker.once("exit", resolve));
  }

  #start(): Worker {
    const worker = new Worker(new URL("./database.worker.js", import.meta.url), {
      workerData: this.#path,
      execArgv: [],
      // The database lives in WebAssembly memory, so a larger heap would only hold garbage.
      resourceLimits: { maxYoungGenerationSizeMb: 6 },
    });
    let cause: Error | undefined;
    worker.on("message", (reply: ThreadReply) => {
      if (reply === "ready") return;
      if ("panic" in reply) cause = createPanicError(reply.panic);
      else if (reply.connection === this.#connection) this.#socket?.push(reply.bytes);
    });
    worker.on("error", (error: Error) => (cause = error));
    worker.on("exit", () => {
      this.#worker = null;
      this.#socket?.destroy(cause);
    });
    return (this.#worker = worker);
  }
}

function createPanicError(line: string): Error {
  const code = /No space left on device|quota exceeded/i.test(line) ? "ENOSPC" : "ECONNRESET";
  return Object.assign(new Error(`The embedded database stopped: ${line}`), { code });
}
