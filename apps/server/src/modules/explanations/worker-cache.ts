import type { Source } from "@chalkline/intake/internal";
import { Cache } from "../../platform/cache/cache.ts";
import { memoizeByStore } from "../../platform/cache/memoize-by-store.ts";
import type { Dataset } from "../../platform/database/prisma.ts";
import { scheduleTask } from "../../platform/scheduling/request-scope.ts";
import type { Store } from "../../platform/store/store.ts";
import { runWithConcurrencyLimit } from "../../platform/subprocess/concurrency-limit.ts";
import { Subprocess } from "../../platform/subprocess/subprocess.ts";
import type { DatasetAddress, ExplanationRequest, ExplanationTask } from "./messages.ts";

const MAX_DATASETS = 8;
/** Total source rows of the cached datasets: two versions of a state of four million scores with rosters. */
const MAX_ROWS = 17_000_000;
const IDLE_MILLISECONDS = 30 * 60_000;

/** A subprocess that holds one dataset in memory. */
interface ExplanationWorker {
  readonly subprocess: Subprocess<ExplanationRequest, unknown>;
  readonly rowCount: number;
}

async function startWorker(address: DatasetAddress, { sources }: Dataset): Promise<ExplanationWorker> {
  const worker: ExplanationWorker = {
    subprocess: new Subprocess(new URL("./explain.worker.js", import.meta.url)),
    rowCount: (JSON.parse(sources) as Source[]).reduce((total, { rows }) => total + rows, 0),
  };
  try {
    await worker.subprocess.runTask({ ...address, task: null });
    return worker;
  } catch (error) {
    worker.subprocess.close();
    throw error;
  }
}

/** The workers of the datasets whose runs were most recently explained. */
class ExplanationWorkerCache {
  private readonly directory: string;
  private readonly workers = new Cache<ExplanationWorker>({
    maxEntries: MAX_DATASETS,
    maxSize: MAX_ROWS,
    getSize: ({ rowCount }) => Math.min(rowCount, MAX_ROWS),
    idleMilliseconds: IDLE_MILLISECONDS,
    onEvict: ({ subprocess }) => subprocess.close(),
  });

  constructor(directory: string) {
    this.directory = directory;
  }

  /** Each user has one task at a time in the workers' queues. */
  explain(dataset: Dataset, task: ExplanationTask): Promise<unknown> {
    return scheduleTask(() => this.runTask(dataset, task));
  }

  private async runTask(dataset: Dataset, task: ExplanationTask): Promise<unknown> {
    const { keyId, panelDigest } = dataset;
    const address = { directory: this.directory, dataset: { keyId, panelDigest } };
    const { subprocess } = await this.workers.getOrLoad(`${keyId}/${panelDigest}`, () =>
      runWithConcurrencyLimit(() => startWorker(address, dataset)),
    );
    return subprocess.runTask({ ...address, task });
  }

  /** Drops from memory the student rows under one dataset key, or all of them. */
  evict(keyId?: string): void {
    this.workers.evictByPrefix(keyId === undefined ? "" : `${keyId}/`);
  }
}

export const getExplanationWorkers = memoizeByStore(
  ({ directory }: Store) => new ExplanationWorkerCache(directory),
);
