import { ChalklineError } from "../../errors/index.ts";
import type { MissingPart } from "./fields.ts";

/** Throws INSUFFICIENT_DATA. Inside `SkippedAnalyses.attempt`, that skips one analysis instead of the whole study. */
export function throwInsufficientData(reason: string): never {
  throw new ChalklineError("INSUFFICIENT_DATA", reason);
}

/** Runs a study's analyses, and records in `missing` those that throw INSUFFICIENT_DATA or NOT_IDENTIFIED. */
export class SkippedAnalyses {
  readonly missing: MissingPart[] = [];

  record(part: string, reason: string): void {
    if (!this.missing.some((skipped) => skipped.part === part && skipped.reason === reason))
      this.missing.push({ part, reason });
  }

  attempt<Result>(part: string, run: () => Result): Result | null {
    try {
      return run();
    } catch (error) {
      const isSkippable =
        error instanceof ChalklineError && ["INSUFFICIENT_DATA", "NOT_IDENTIFIED"].includes(error.code);
      if (!isSkippable) throw error;
      this.record(part, error.message);
      return null;
    }
  }

  /** Runs a part for each item, and keeps the results of those that the data supports. */
  attemptEach<Item, Result>(part: string, items: readonly Item[], run: (item: Item) => Result): Result[] {
    return items.map((item) => this.attempt(part, () => run(item))).filter((result) => result !== null);
  }
}
