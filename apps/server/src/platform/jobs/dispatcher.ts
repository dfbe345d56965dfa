import { setTimeout as sleep } from "node:timers/promises";
import type pg from "pg";
import { type Db, type JobAttempt, PgBoss } from "pg-boss";
import type { Logger } from "pino";
import { getConnection } from "../database/connection.ts";
import type { Transaction } from "../database/prisma.ts";
import { readPositiveSetting } from "../runtime/environment.ts";

const QUEUE = "jobs";
const DAY_SECONDS = 86_400;
const DEFAULT_HEARTBEAT_SECONDS = 15;
/** pg-boss rejects a shorter heartbeat timeout. */
const MIN_HEARTBEAT_SECONDS = 10;
const SUPERVISION_INTERVAL_SECONDS = 1;

/** Only `JobQueue.endJob` may end a job, since it also writes the `Job` row, so pg-boss's limits are out of reach. */
const JOB_LIMITS = {
  retryLimit: 1_000_000,
  expireInSeconds: 14 * DAY_SECONDS,
  retentionSeconds: 3650 * DAY_SECONDS,
};

function adaptClient(client: pg.Pool | pg.ClientBase): Db {
  return { executeSql: (text, values) => client.query(text, values) };
}

async function joinTransaction(tx: Transaction): Promise<{ db: Db }> {
  return { db: adaptClient(await getConnection(tx)) };
}

/**
 * Assigns job ids to workers through pg-boss. A `JobAttempt` is a worker's claim on a job. Once the claim has
 * expired or the job is cancelled, each method that takes it changes nothing and returns false.
 */
export class Dispatcher {
  readonly #boss: PgBoss;
  readonly #logError: (error: unknown) => void;
  readonly #heartbeatSeconds: number;
  #isSupervising = false;

  constructor(pool: pg.Pool, log: Logger) {
    const leaseSeconds = readPositiveSetting("CHALKLINE_JOB_LEASE_SECONDS") ?? DEFAULT_HEARTBEAT_SECONDS;
    this.#heartbeatSeconds = Math.max(Math.ceil(leaseSeconds), MIN_HEARTBEAT_SECONDS);
    this.#logError = (err) => log.warn({ err }, "queue upkeep failed");
    this.#boss = new PgBoss({
      db: adaptClient(pool),
      supervise: false,
      schedule: false,
      registerInstance: false,
      monitorIntervalSeconds: SUPERVISION_INTERVAL_SECONDS,
      monitorVacuum: false,
    }).on("error", this.#logError);
  }

  /** Also migrates pg-boss's own tables. */
  async start(): Promise<void> {
    await this.#boss.start();
    if (!(await this.#boss.getQueue(QUEUE))) await this.#boss.createQueue(QUEUE);
  }

  stop(): Promise<void> {
    return this.#boss.stop({ graceful: false });
  }

  async sendJob(tx: Transaction, id: string, startAfter?: Date): Promise<void> {
    const options = {
      id,
      ...(startAfter && { startAfter }),
      heartbeatSeconds: this.#heartbeatSeconds,
      ...JOB_LIMITS,
    };
    await this.#boss.send(QUEUE, {}, { ...options, ...(await joinTransaction(tx)) });
  }

  async claimJob(tx: Transaction): Promise<JobAttempt | null> {
    const job = (await this.#boss.fetch(QUEUE, await joinTransaction(tx))).at(0);
    return job ? { id: job.id, retryCount: job.retryCount } : null;
  }

  /** Given `tx`, the claim cannot be lost before that transaction ends. */
  async sendHeartbeat(attempt: JobAttempt, tx?: Transaction): Promise<boolean> {
    return (await this.#boss.touch(QUEUE, attempt, tx ? await joinTransaction(tx) : {})).affected === 1;
  }

  /** Makes the job claimable again. Given an id, it overrides any worker's claim. */
  async releaseJob(tx: Transaction, job: JobAttempt | string): Promise<boolean> {
    return (await this.#boss.fail(QUEUE, job, {}, await joinTransaction(tx))).affected === 1;
  }

  /** Given an id, it overrides any worker's claim. */
  async deleteJob(tx: Transaction, job: JobAttempt | string): Promise<boolean> {
    return (await this.#boss.deleteJob(QUEUE, job, await joinTransaction(tx))).affected === 1;
  }

  /** Releases the jobs whose heartbeats stopped. Runs in the background, as it waits for a job that is committing. */
  expireStaleClaims(): void {
    if (this.#isSupervising) return;
    this.#isSupervising = true;
    void this.#boss
      .supervise(QUEUE, { reindex: false })
      .catch(this.#logError)
      .then(() => sleep(SUPERVISION_INTERVAL_SECONDS * 1000, null, { ref: false }))
      .finally(() => (this.#isSupervising = false));
  }
}
