import type { ProgressListener } from "@chalkline/estimation/internal";

const PROGRESS_INTERVAL_MILLISECONDS = 500;

export function printJson(value: unknown): void {
  console.log(JSON.stringify(value, null, 2));
}

/** Reports to standard error at most twice a second, so a short task prints nothing. */
export function createProgressReporter(): ProgressListener {
  let lastShown = performance.now();
  return ({ message, fraction }) => {
    if (performance.now() - lastShown < PROGRESS_INTERVAL_MILLISECONDS) return;
    lastShown = performance.now();
    console.error(fraction === undefined ? message : `${message} ${Math.round(100 * fraction)}%`);
  };
}
