import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import {
  ChalklineError,
  type ErrorCode,
  SIMULATED_COURSES,
  simulateDistrict,
} from "@chalkline/estimation/internal";
import { writePanelFiles } from "@chalkline/intake/internal";
import { Context } from "../../core/access/context.ts";
import { OPERATOR } from "../../core/identity/viewer.ts";
import { startImport, type UploadedFile } from "../../modules/datasets/index.ts";
import type { Store } from "../../platform/store/store.ts";

const DEMO_DISTRICT_COUNT = 4;

export type ProgressReporter = (message: string) => void;
type SimulationRequest = Parameters<typeof simulateDistrict>[0];

export async function waitForJobSuccess(store: Store, jobId: string): Promise<void> {
  const { state, errorCode, errorMessage } = await store.jobs.waitForJob(jobId);
  if (state === "succeeded") return;
  throw new ChalklineError(
    (errorCode ?? "UNAVAILABLE") as ErrorCode,
    `The demo could not be set up. ${errorMessage}`,
  );
}

/** Uses files, uploads and the import job, as a district's own data would. */
export async function importSimulated(store: Store, settings: SimulationRequest = {}): Promise<string> {
  const directory = await mkdtemp(join(tmpdir(), "chalkline-simulated-"));
  const files: UploadedFile[] = [];
  try {
    for (const { role, path } of await writePanelFiles(simulateDistrict(settings).panel, directory)) {
      const upload = await store.uploads.save(basename(path), [await readFile(path)]);
      files.push({ role, uploadId: upload.id });
    }
  } finally {
    await rm(directory, { recursive: true });
  }
  // Simulated teachers keep their ids when they transfer to another district.
  const options = (settings.districts ?? 1) > 1 ? ({ ids: "statewide" } as const) : null;
  const job = await startImport(
    new Context(store, OPERATOR),
    { name: "Simulated district", files, options },
    true,
  );
  await waitForJobSuccess(store, job.id);
  return (job.input as { id: string }).id;
}

export async function seedDataset(store: Store, report: ProgressReporter): Promise<string> {
  const seeded = await store.db.dataset.findFirst({
    where: { simulated: true },
    orderBy: { createdAt: "asc" },
    select: { id: true },
  });
  if (seeded) return seeded.id;
  report("Simulating districts and importing their files");
  return importSimulated(store, { districts: DEMO_DISTRICT_COUNT, courses: SIMULATED_COURSES.length });
}
