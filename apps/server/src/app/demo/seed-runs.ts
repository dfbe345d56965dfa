import {
  MODELS,
  projection,
  SIMULATED_SUBJECTS,
  STUDIES,
  type StudyDefinition,
} from "@chalkline/estimation/internal";
import { OPERATOR } from "../../core/identity/viewer.ts";
import { publishRun } from "../../modules/publication/index.ts";
import { createRelease, fetchRelease, findEvent, publishRelease } from "../../modules/releases/index.ts";
import { type RunRequest, startRun } from "../../modules/runs/index.ts";
import { Prisma, type Job, type Run } from "../../platform/database/prisma.ts";
import type { Store } from "../../platform/store/store.ts";
import { type ProgressReporter, waitForJobSuccess } from "./seed-dataset.ts";

const RELEASE_NAME = "Simulated results";
const [STUDIED_SUBJECT] = SIMULATED_SUBJECTS;

/** The runs that each study is given. The others fit what they need. */
const STUDIED_MODELS = new Map([
  ["coherence", ["teacher-year"]],
  ["sensitivity", ["teacher-year", "teacher-hlm", "teacher-drift"]],
]);

/** Levels on the simulator's scale, whose mean in each grade is 300 + 40 × grade. */
const CUT_SCORES = Array.from({ length: 13 }, (_, grade) => [
  { grade, level: "Proficient", score: 290 + 40 * grade },
  { grade, level: "Advanced", score: 330 + 40 * grade },
]).flat();

/** The oldest job of `records` that has succeeded or still can. */
function findUsableJob({ db }: Store, records: readonly { jobId: string }[]): Promise<Job | null> {
  return db.job.findFirst({
    where: { id: { in: records.map(({ jobId }) => jobId) }, state: { notIn: ["failed", "cancelled"] } },
    orderBy: { createdAt: "asc" },
  });
}

/** Waits for the run to succeed, reusing a finished or unfinished one from an earlier start of the demo. */
async function ensureRun(
  store: Store,
  request: Omit<RunRequest, "settings">,
  subject: string | undefined,
  report: ProgressReporter,
): Promise<Run> {
  const { name, datasetId } = request;
  const earlier = await store.db.run.findMany({
    where: { createdById: OPERATOR.id, name, datasetId, subject: subject ?? Prisma.skip },
    orderBy: { createdAt: "asc" },
  });
  const job = await findUsableJob(store, earlier);
  const run =
    earlier.find(({ jobId }) => jobId === job?.id) ??
    (await store.transaction((tx) =>
      startRun(tx, store, OPERATOR, {
        ...request,
        settings: subject && { subject, ...(name === projection.name && { cutScores: CUT_SCORES }) },
      }),
    ));
  if (job?.state === "succeeded") return run;
  await waitForJobSuccess(store, run.jobId);
  report(`Finished ${name}${subject ? ` in ${subject}` : ""}`);
  return run;
}

const PLAN = {
  // Only a model that predicts from all earlier scores can rate science or a course.
  models: MODELS.flatMap(({ name: model, settings }) =>
    "priorScores" in settings.shape || settings.parse({}).subject === "all"
      ? [{ model, settings: {} }]
      : SIMULATED_SUBJECTS.map((subject) => ({ model, settings: { subject } })),
  ),
};

/** Publishes a release of every model, reusing one from an earlier start of the demo. Returns its runs. */
async function ensureRelease(store: Store, datasetId: string, report: ProgressReporter): Promise<Run[]> {
  const { db } = store;
  const earlier = await db.release.findMany({ where: { datasetId, name: RELEASE_NAME } });
  const job = await findUsableJob(store, earlier);
  const dataset = await db.dataset.findUniqueOrThrow({ where: { id: datasetId } });
  const { id, jobId } =
    earlier.find((release) => release.jobId === job?.id) ??
    (await createRelease(store, OPERATOR, dataset, { name: RELEASE_NAME, plan: PLAN }));
  if (!findEvent(await fetchRelease(db, id), "published")) {
    report("Fitting and checking every model");
    await waitForJobSuccess(store, jobId);
    await publishRelease(store, OPERATOR, id);
  }
  return db.run.findMany({ where: { jobId } });
}

/** Publishes every model in each subject, and runs every study. Returns the ids of the model runs. */
export async function seedRuns(store: Store, datasetId: string, report: ProgressReporter): Promise<string[]> {
  const models = await ensureRelease(store, datasetId, report);
  const projected = await ensureRun(
    store,
    { kind: "model", name: projection.name, datasetId },
    STUDIED_SUBJECT,
    report,
  );
  const isDraft = (await store.db.publicationEvent.count({ where: { runId: projected.id } })) === 0;
  if (isDraft) await publishRun(store, OPERATOR, projected.id);

  const ensureStudy = ({ name, needsData, settings }: StudyDefinition): Promise<Run> => {
    const sourceRunIds = (STUDIED_MODELS.get(name) ?? []).flatMap((model) =>
      models.filter((run) => run.name === model && run.subject === STUDIED_SUBJECT).map(({ id }) => id),
    );
    const request = { kind: "study", name, datasetId: needsData ? datasetId : null, sourceRunIds } as const;
    return ensureRun(store, request, "subject" in settings.shape ? STUDIED_SUBJECT : undefined, report);
  };
  // Those that simulate their own data take longest, so they go first.
  await Promise.all(STUDIES.toSorted((a, b) => Number(a.needsData) - Number(b.needsData)).map(ensureStudy));
  return models.map(({ id }) => id);
}
