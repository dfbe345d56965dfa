import type pg from "pg";
import { Connection } from "./connection.ts";
import type { DatabaseThread } from "./embedded/thread.ts";
import { ScheduledPool } from "./scheduled-pool.ts";

const SERVER_CONNECTIONS = 10;
const SERVER_CONNECT_MILLISECONDS = 10_000;
/** Others queue for the one embedded connection while a large run is stored. */
const EMBEDDED_WAIT_MILLISECONDS = 120_000;

/** Prisma writes times without a zone, so they would be stored shifted in any other. */
const SESSION_SETUP = "SET timezone = 'UTC'";
/**
 * A machine that freezes while it holds the audit log's lock must not block the others for long.
 * JIT compilation takes longer than running any of the server's queries.
 */
const SERVER_SESSION_SETUP = `${SESSION_SETUP}; SET idle_in_transaction_session_timeout = '30s'; SET jit = off`;

interface DatabaseTarget {
  /** The embedded database, or null for the server at `databaseUrl`. */
  readonly thread: DatabaseThread | null;
  readonly databaseUrl?: string;
}

export function openPool({ thread, databaseUrl }: DatabaseTarget): pg.Pool {
  const pool = new ScheduledPool({
    Client: Connection,
    // Not as `options`, which any in DATABASE_URL would replace.
    // eslint-disable-next-line @typescript-eslint/no-misused-promises -- the pool awaits it, whatever its types say
    onConnect: (connection) => connection.query(thread ? SESSION_SETUP : SERVER_SESSION_SETUP),
    application_name: "chalkline",
    ...(thread
      ? {
          stream: () => thread.connect(),
          user: "postgres",
          database: "postgres",
          ssl: false,
          max: 1,
          idleTimeoutMillis: 0,
          connectionTimeoutMillis: EMBEDDED_WAIT_MILLISECONDS,
        }
      : {
          connectionString: databaseUrl,
          max: SERVER_CONNECTIONS,
          keepAlive: true,
          connectionTimeoutMillis: SERVER_CONNECT_MILLISECONDS,
        }),
  });
  // A lost connection fails its query and leaves the pool. An unhandled `error` event would end the process.
  pool.on("error", () => {});
  pool.on("connect", (connection) => connection.on("error", () => {}));
  return pool;
}

/** Runs `work` on a pooled connection, and destroys it if `work` fails, since it may be inside a transaction. */
export async function withConnection<Result>(
  pool: pg.Pool,
  work: (connection: pg.PoolClient) => Promise<Result>,
): Promise<Result> {
  const connection = await pool.connect();
  try {
    const result = await work(connection);
    connection.release();
    return result;
  } catch (error) {
    connection.release(true);
    throw error;
  }
}
