import type { Logger } from "pino";
import type { Prisma, PrismaClient, Transaction } from "../database/prisma.ts";
import type { Uploads } from "../files/uploads.ts";
import type { TaskProgress } from "../subprocess/protocol.ts";

/** The part of a store that the job queue uses. */
export interface JobHost {
  readonly embedded: boolean;
  readonly db: PrismaClient;
  readonly uploads: Uploads;
  readonly log: Logger;
  transaction<Result>(work: (tx: Transaction) => Promise<Result>): Promise<Result>;
}

/** Stored with the job as JSON, with any further properties. */
export interface JobRequester {
  readonly id: string;
}

export interface JobRequest<Input = unknown, Host = JobHost, Requester = JobRequester> {
  readonly store: Host;
  readonly jobId: string;
  readonly input: Input;
  readonly requester: Requester;
}

export interface JobControl {
  /** Aborted when the job is cancelled, its claim expires or its worker shuts down. */
  readonly signal: AbortSignal;
  readonly onProgress: (progress: TaskProgress) => void;
  /**
   * Commits `write` before the job ends, or throws if the job has lost its claim. Users must not see what it writes,
   * and the job's next attempt and `onFailure` must delete it.
   */
  readonly commitStep: (write: (tx: Transaction) => Promise<unknown>) => Promise<void>;
}

export interface JobFailure {
  readonly state: "failed" | "cancelled";
  /** Safe to show to users. */
  readonly message: string;
}

/** A job's writes, which return its output. They commit exactly once, with the job's final state. */
export type JobCommit = (tx: Transaction) => Promise<Prisma.InputJsonValue>;

/** A kind of background job. `Input` must be JSON-serialisable. */
export interface JobHandler<Input = unknown, Host = JobHost, Requester = JobRequester> {
  readonly kind: string;
  /** Is retried if its worker dies, so it must have no user-visible side effects. */
  perform(context: JobRequest<Input, Host, Requester> & JobControl): Promise<JobCommit>;
  /** Runs in the transaction that marks the job failed or cancelled. */
  onFailure?(tx: Transaction, failure: JobRequest<Input, Host, Requester> & JobFailure): Promise<void>;
  /** The ids of the uploads that the job reads. They are deleted once it has ended. */
  uploads?(input: Input): readonly string[];
  /** After a failure with one of these codes the uploads stay for a retry, until maintenance deletes them. */
  readonly retryableErrorCodes?: readonly string[];
}
