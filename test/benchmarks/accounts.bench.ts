// Times `user import` and a file of invitations, as whole commands on the embedded database.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { measureCommand, printTable } from "./measure.ts";

const { values: options } = parseArgs({
  options: { accounts: { type: "string", default: "40000" }, data: { type: "string" } },
});
const accountCount = Number(options.accounts);
const directory = mkdtempSync(join(tmpdir(), "chalkline-bench-"));
const accountFile = join(directory, "accounts.csv");

function measureUserCommand(work: string, args: string[], expectedOutput: string) {
  const store = options.data ?? join(directory, "store");
  const { stdout, seconds, megabytes } = measureCommand(["user", ...args, "--data", store]);
  if (!stdout.includes(expectedOutput))
    throw new Error(`Expected "${expectedOutput}" in: ${stdout.slice(-300)}`);
  return [work, accountCount.toLocaleString("en-US"), seconds.toFixed(1), Math.round(megabytes)];
}

try {
  const lines = Array.from({ length: accountCount }, (_, index) => {
    const schoolId = `S${String(1 + (index % 730)).padStart(3, "0")}`;
    return index < 730
      ? `principal${index}@example.org,principal,,${schoolId},`
      : `teacher${index}@example.org,teacher,,${schoolId},T${String(index).padStart(5, "0")}`;
  });
  writeFileSync(accountFile, ["email,role,district_id,school_id,teacher_id", ...lines].join("\n"));
  const linkFlags = ["--out", join(directory, "links.csv"), "--public-url", "https://growth.example.org"];
  printTable(
    ["work", "accounts", "seconds", "peak memory, MB"],
    [
      measureUserCommand("import", ["import", accountFile], `${accountCount} added`),
      measureUserCommand("the same file again", ["import", accountFile], `${accountCount} unchanged`),
      measureUserCommand("file of links", ["invite", "--pending", ...linkFlags], "Wrote"),
    ],
  );
} finally {
  rmSync(directory, { recursive: true });
}
