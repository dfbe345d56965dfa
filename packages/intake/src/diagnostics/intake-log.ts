import { Trace } from "@chalkline/estimation/internal";

/** Collects lineage steps and user-facing warnings. Neither may contain a student or teacher id. */
export class IntakeLog extends Trace {
  readonly warnings: string[] = [];

  warn(message: string): void {
    this.warnings.push(message);
  }
}
