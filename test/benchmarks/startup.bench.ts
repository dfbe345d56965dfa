// Usage: npm run bench -- startup [--baseline CHECKOUT] [--repeats N].
// Times short commands on an embedded store with no server running, beside those of another built checkout.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { computeMedian, printTable, runProgram } from "./measure.ts";

const { values: options } = parseArgs({
  options: { baseline: { type: "string" }, repeats: { type: "string", default: "7" } },
});
const checkouts = [join(import.meta.dirname, "../.."), ...(options.baseline ? [options.baseline] : [])];
const directory = mkdtempSync(join(tmpdir(), "chalkline-bench-"));

const COMMANDS: Record<string, (repeat: number) => string[]> = {
  "user add": (repeat) => ["user", "add", `reviewer${repeat}@example.org`, "--role", "reviewer"],
  token: (repeat) => ["token", `reviewer${repeat}@example.org`],
  list: () => ["list"],
};

try {
  const rows = Object.entries(COMMANDS).map(([name, buildArguments]) => {
    const seconds = checkouts.map(() => new Array<number>());
    // The checkouts alternate. Repeat 0 creates each store and fills the compile cache, so it is not counted.
    for (let repeat = 0; repeat <= Number(options.repeats); repeat++)
      checkouts.forEach((checkout, index) => {
        const command = [join(checkout, "apps/cli/bin/chalkline.js"), ...buildArguments(repeat)];
        const run = runProgram(process.execPath, [...command, "--data", join(directory, String(index))]);
        if (repeat > 0) seconds[index].push(run.seconds);
      });
    return [`\`${name}\``, ...seconds.map((times) => computeMedian(times).toFixed(2))];
  });
  printTable(["command", "median seconds", ...(options.baseline ? ["baseline"] : [])], rows);
} finally {
  rmSync(directory, { recursive: true });
}
