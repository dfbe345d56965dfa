export interface ReasonCount {
  readonly reason: string;
  readonly rows: number;
}

/** One step from file to estimate, recorded by the code that took it. It holds no id, name or score. */
export interface LineageStep {
  /** Stable, in kebab case. */
  readonly name: string;
  /** One plain sentence on what was done. */
  readonly description: string;
  readonly rowsIn: number;
  readonly rowsOut: number;
  readonly excluded: readonly ReasonCount[];
  readonly details: readonly { readonly name: string; readonly value: string }[];
}

export interface Progress {
  /** `sample` ends with the finished analysis sample, and `fit` with the effects and their errors. */
  readonly phase: "read" | "sample" | "fit" | "report";
  readonly message: string;
  /** The share of the phase that is done, where that is known. */
  readonly fraction?: number;
}

export type ProgressListener = (progress: Progress) => void;

type StepRecord = Omit<LineageStep, "excluded" | "details"> & {
  readonly excluded?: readonly ReasonCount[];
  readonly details?: Readonly<Record<string, string | number>>;
};

/** Intermediate results on one panel, each with the lineage steps that computing it recorded. */
export type FitCache = Map<string, { readonly result: unknown; readonly steps: readonly LineageStep[] }>;

/** Collects the lineage steps of one computation, and forwards its progress to `onProgress`. */
export class Trace {
  readonly steps: LineageStep[] = [];
  readonly progress: ProgressListener;
  readonly cache: FitCache | undefined;

  constructor(onProgress: ProgressListener = () => {}, cache?: FitCache) {
    this.progress = onProgress;
    this.cache = cache;
  }

  /**
   * Returns the cached result for `cacheKey` and records its steps again, or else calls `compute`.
   * `cacheKey` must cover every input but the panel, and later runs must see the result unchanged.
   */
  memoize<Result>(cacheKey: string, compute: () => Result): Result {
    const cached = this.cache?.get(cacheKey);
    if (cached) {
      this.steps.push(...cached.steps);
      return cached.result as Result;
    }
    const firstStep = this.steps.length;
    const result = compute();
    this.cache?.set(cacheKey, { result, steps: this.steps.slice(firstStep) });
    return result;
  }

  record({ excluded = [], details = {}, ...step }: StepRecord): void {
    this.steps.push({
      ...step,
      excluded: excluded.filter(({ rows }) => rows > 0),
      details: Object.entries(details).map(([name, value]) => ({ name, value: String(value) })),
    });
  }
}
