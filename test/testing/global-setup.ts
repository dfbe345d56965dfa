import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestProject } from "vitest/node";
import { isBundleCurrent, writeBundle } from "../../apps/cli/bundle.js";

async function refreshBundle() {
  if (isBundleCurrent()) return;
  // esbuild prints its errors. A failed build leaves no bundle, so only the tests that need one fail.
  await writeBundle().catch(() => console.error("Bundling failed: tests of workers and commands will fail."));
}

/**
 * Tests start workers and the command from apps/cli/dist, so it is rebuilt whenever its sources changed.
 * Also provides `temporaryDirectory`, which is removed after the last test file.
 */
export default async function setUpTests(project: TestProject) {
  project.onTestsRerun(refreshBundle);
  await refreshBundle();
  const temporaryDirectory = mkdtempSync(join(tmpdir(), "chalkline-files-"));
  project.provide("temporaryDirectory", temporaryDirectory);
  return () => rmSync(temporaryDirectory, { recursive: true, force: true });
}
