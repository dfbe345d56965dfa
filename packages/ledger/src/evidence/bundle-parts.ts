import type { LineageStep, ModelRun, Panel } from "@chalkline/estimation/internal";
import type { HashedResult } from "../digests/result-digest.ts";
import type { ProvenEntries } from "../log/proven-entries.ts";

export interface BundleParts {
  /** The panel and the result must already be pseudonymised. */
  readonly panel: Panel;
  readonly result: HashedResult;
  readonly settings: ModelRun["settings"];
  readonly intakeSteps: readonly LineageStep[];
  readonly modelSteps: readonly LineageStep[];
  readonly rows: Pick<ModelRun["rows"], "read" | "used" | "exclusions">;
  /** The run's entries in the log, from its data's import to its last change of state. */
  readonly proofs: ProvenEntries;
}
