import { randomUUID } from "node:crypto";
import { ChalklineError } from "@chalkline/estimation/internal";
import { getAuditLog } from "../../core/audit/log.ts";
import { computeRecordDigest } from "../../core/audit/record-digest.ts";
import type { Viewer } from "../../core/identity/viewer.ts";
import type { Dataset, Prisma, Transaction } from "../../platform/database/prisma.ts";
import { withAdvisoryLock } from "../../platform/store/advisory-lock.ts";
import type { Store } from "../../platform/store/store.ts";
import { runWithConcurrencyLimit } from "../../platform/subprocess/concurrency-limit.ts";
import { runInSubprocess } from "../../platform/subprocess/run.ts";
import { listLaterVersions, loadVerifiedDataset, requireStudentRows } from "../datasets/index.ts";
import { sendNotice } from "../notices/index.ts";
import type { SchoolEntry } from "./files.ts";
import type { OpenTask } from "./open-rosters.worker.ts";
import type { NamesTask, StoredNames } from "./student-names.worker.ts";
import { addRosterEvent, loadWindowState, requireOpenWindow, type WindowRow } from "./window.ts";

/** Keeps a query under the database's limit on bind parameters. */
const MAX_IDS_PER_QUERY = 10_000;

/** Selects the principals and teachers of `schools`, each once. */
function listRecipientFilters(schools: readonly SchoolEntry[]): Prisma.UserWhereInput[] {
  const filters: Prisma.UserWhereInput[] = [
    { schoolIds: { hasSome: schools.map(({ schoolId }) => schoolId) } },
  ];
  const teacherIds = [...new Set(schools.flatMap((school) => school.teacherIds))];
  while (teacherIds.length > 0) filters.push({ teacherId: { in: teacherIds.splice(0, MAX_IDS_PER_QUERY) } });
  return filters;
}

/** Throws unless `dataset` is the latest version, and its family has no open window for `year`. */
async function requireOpenable(db: Transaction, dataset: Dataset, year: number): Promise<void> {
  await requireStudentRows(db, dataset.id);
  const [latest] = await listLaterVersions(db, dataset);
  if (latest) {
    throw new ChalklineError(
      "CONFLICT",
      `That is version ${dataset.version}. Open the window on version ${latest.version}, dataset ${latest.id}.`,
    );
  }
  const versions = await db.dataset.findMany({ where: { familyId: dataset.familyId }, select: { id: true } });
  const windows = await db.rosterWindow.findMany({
    where: { year, datasetId: { in: versions.map(({ id }) => id) } },
    select: { id: true, datasetId: true },
  });
  for (const window of windows) {
    if ((await loadWindowState(db, window)) === "open")
      throw new ChalklineError("CONFLICT", `This dataset already has an open roster window for ${year}.`);
  }
}

/** Opens a window for `inputYear`, by default the dataset's last, and returns its id. */
export async function openWindow(
  store: Store,
  actor: Viewer,
  datasetId: string,
  inputYear?: number | null,
): Promise<string> {
  const dataset = await loadVerifiedDataset(store, datasetId);
  const year = inputYear ?? Math.max(...dataset.years);
  await requireOpenable(store.db, dataset, year);
  const schools = await runWithConcurrencyLimit(() =>
    runInSubprocess<OpenTask, SchoolEntry[]>(new URL("./open-rosters.worker.js", import.meta.url), {
      directory: store.directory,
      dataset,
      year,
    }),
  );
  if (schools.every(({ teacherIds }) => teacherIds.length === 0)) {
    throw new ChalklineError(
      "INVALID_INPUT",
      `The dataset has no score linked to a teacher in ${year}. Its years are ${dataset.years.join(", ")}.`,
    );
  }
  return withAdvisoryLock(store, async (tx) => {
    await requireOpenable(tx, dataset, year);
    const id = randomUUID();
    const row = await tx.rosterWindow.create({
      data: {
        id,
        datasetId,
        year,
        schools: JSON.stringify(schools),
        author: actor.email,
        createdAt: new Date(),
      },
    });
    await getAuditLog(store).append(tx, actor, {
      action: "roster.opened",
      windowId: id,
      datasetId,
      recordDigest: computeRecordDigest(row),
    });
    for (const recipients of listRecipientFilters(schools)) {
      await sendNotice(tx, store, actor, {
        recipients,
        subject: "Rosters are ready to verify",
        text: "Sign in to check which students count for each teacher, before any result is computed.",
        path: `/rosters/${id}`,
      });
    }
    return id;
  });
}

/** Stores the names of the window's students, deletes the upload, and returns how many students were named. */
export async function importNames(
  store: Store,
  actor: Viewer,
  window: WindowRow,
  uploadId: string,
): Promise<number> {
  const { path, name } = await store.uploads.find(uploadId);
  try {
    await requireOpenWindow(store.db, window);
    const { studentCount, files } = await runWithConcurrencyLimit(() =>
      runInSubprocess<NamesTask, StoredNames>(new URL("./student-names.worker.js", import.meta.url), {
        directory: store.directory,
        keyId: window.keyId,
        upload: { path, name },
        schools: window.schools,
      }),
    );
    if (studentCount === 0)
      throw new ChalklineError(
        "INVALID_INPUT",
        `No student_id in ${name} is a student of this roster window.`,
      );
    await withAdvisoryLock(store, async (tx) => {
      await requireOpenWindow(tx, window);
      const events = [];
      for (const file of files)
        events.push(await addRosterEvent(tx, actor, window, { step: "named", ...file }));
      await getAuditLog(store).append(tx, actor, ...events);
    });
    return studentCount;
  } finally {
    await store.uploads.remove(uploadId);
  }
}
