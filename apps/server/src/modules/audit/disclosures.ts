import { ChalklineError, UNIT_KINDS, type UnitKind } from "@chalkline/estimation/internal";
import { buildSubjectTag } from "@chalkline/ledger/internal";
import type { Dataset } from "../../platform/database/prisma.ts";
import type { Store } from "../../platform/store/store.ts";
import { runWithConcurrencyLimit } from "../../platform/subprocess/concurrency-limit.ts";
import { runInSubprocess } from "../../platform/subprocess/run.ts";
import { readRequest } from "../corrections/index.ts";
import type { FoundStudent, StudentSearch } from "./find-student.worker.ts";
import { isInGroup } from "./placements.ts";
import {
  buildLogConditions,
  buildSubjectCondition,
  listUnitRunIds,
  type LogFilter,
  type StoredLogEntry,
  streamEntries,
} from "./search.ts";
import type { EntryCondition } from "./segments.ts";
import { type Disclosure, toDisclosure } from "./types.ts";

const DISCLOSURE_CONDITION: EntryCondition = { action: { in: ["data.read", "run.bundled"] } };

export async function buildUnitDisclosureConditions(
  store: Store,
  unit: Pick<LogFilter, `${UnitKind}Id` | "runId">,
): Promise<EntryCondition[]> {
  return [DISCLOSURE_CONDITION, ...(await buildLogConditions(store, unit))];
}

/** Also covers the files of student rows of each dataset that has the teacher, or of all if no run says which. */
export async function buildTeacherDisclosureConditions(
  store: Store,
  teacherId: string,
): Promise<EntryCondition[]> {
  const runIds = await listUnitRunIds(store, "teacher", teacherId);
  const datasets = await store.db.dataset.findMany({
    select: { id: true, familyId: true, runs: { where: { id: { in: runIds } }, select: { id: true } } },
  });
  const familyIds = new Set(datasets.filter(({ runs }) => runs.length > 0).map(({ familyId }) => familyId));
  const tags = [
    buildSubjectTag("teacher", teacherId),
    ...runIds.map((id) => buildSubjectTag("whole-run", id)),
    ...datasets
      .filter(({ familyId }) => runIds.length === 0 || familyIds.has(familyId))
      .map(({ id }) => buildSubjectTag("whole-dataset", id)),
  ];
  return [DISCLOSURE_CONDITION, buildSubjectCondition(...tags)];
}

async function listReadableDatasets(store: Store): Promise<Dataset[]> {
  const datasets = await store.db.dataset.findMany();
  const haveKeys = await Promise.all(datasets.map(({ keyId }) => store.columns.hasKey(keyId)));
  return datasets.filter((_, position) => haveKeys[position]);
}

async function findStudentCorrectionIds(
  store: Store,
  studentId: string,
  datasets: readonly Dataset[],
): Promise<string[]> {
  const ids: string[] = [];
  for (const dataset of datasets) {
    for (const correction of await store.db.correction.findMany({ where: { datasetId: dataset.id } })) {
      if ((await readRequest(store, correction))?.change.studentId === studentId) ids.push(correction.id);
    }
  }
  return ids;
}

/**
 * The log names no student, only whose students were shown. So this looks the student up in each dataset,
 * and finds the entries about a group that they are in.
 */
export async function findStudentDisclosures(store: Store, idOrPseudonym: string): Promise<Disclosure[]> {
  const datasets = await listReadableDatasets(store);
  const search = { directory: store.directory, datasets, pseudonymKey: store.keys.pseudonym, idOrPseudonym };
  const { studentId, placements } = await runWithConcurrencyLimit(() =>
    runInSubprocess<StudentSearch, FoundStudent>(
      new URL("./find-student.worker.js", import.meta.url),
      search,
    ),
  );
  // An empty list would read as "nobody has seen it".
  if (placements.size === 0)
    throw new ChalklineError("NOT_FOUND", "No dataset that can still be read has that student.");
  const definiteTags = [
    ...[...placements.keys()].map((id) => buildSubjectTag("whole-dataset", id)),
    ...(await findStudentCorrectionIds(store, studentId, datasets)).map((id) =>
      buildSubjectTag("correction", id),
    ),
  ];
  const candidateTags = [...placements.values()]
    .flat()
    .flatMap(({ unitIds }) =>
      UNIT_KINDS.flatMap((kind) => unitIds[kind].map((id) => buildSubjectTag(`students-of-${kind}`, id))),
    );
  const isAboutStudent = ({ about, event }: StoredLogEntry): boolean =>
    about.some((tag) => definiteTags.includes(tag)) ||
    (event.action === "data.read" &&
      (event.students ?? []).some((group) =>
        placements.get(group.datasetId)?.some((placement) => isInGroup(placement, group)),
      ));
  const conditions = [
    DISCLOSURE_CONDITION,
    buildSubjectCondition(...new Set([...definiteTags, ...candidateTags])),
  ];
  const disclosures: Disclosure[] = [];
  for await (const entry of streamEntries(store, conditions))
    if (isAboutStudent(entry)) disclosures.push(toDisclosure(entry));
  return disclosures;
}
