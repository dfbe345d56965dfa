import type { PanelFile, ReadOptionsInput } from "@chalkline/intake/internal";
import { getAuditLog } from "../../core/audit/log.ts";
import type { JobDefinition } from "../../core/api/job-definition.ts";
import type { Store } from "../../platform/store/store.ts";
import { runInSubprocess } from "../../platform/subprocess/run.ts";
import { rejectConflictingUnitCodes } from "./directory.ts";
import type { ImportTask } from "./import.worker.ts";
import type { PreparedDataset } from "./prepare.ts";
import { saveDataset } from "./save.ts";
import type { StoredCodes } from "./shared-codes.ts";
import { findReadableVersion, listLaterVersions, requireLatest } from "./versions.ts";

export type UploadedFile = Pick<PanelFile, "role" | "mapping" | "subject"> & { readonly uploadId: string };

export interface ImportInput {
  /** The id that the dataset will have. */
  readonly id: string;
  readonly name: string;
  readonly parentId: string | null;
  readonly dropLaterVersions: boolean;
  readonly replace?: boolean;
  readonly simulated: boolean;
  readonly files: readonly UploadedFile[];
  readonly options: ReadOptionsInput;
}

export async function resolvePanelFile(
  store: Store,
  { uploadId, ...file }: UploadedFile,
): Promise<PanelFile> {
  const { path, name } = await store.uploads.find(uploadId);
  return { ...file, path, name };
}

async function loadStoredCodes({ db }: Store, ownFamilyId: string | undefined): Promise<StoredCodes> {
  const versions = await db.dataset.findMany({
    where: ownFamilyId === undefined ? {} : { familyId: { not: ownFamilyId } },
    orderBy: { createdAt: "desc" },
    select: { id: true, name: true, familyId: true, version: true, keyId: true, panelDigest: true },
  });
  const families = Map.groupBy(versions, ({ familyId }) => familyId).values();
  const datasets = await Array.fromAsync(families, (family) => findReadableVersion(db, family));
  return {
    units: await db.unit.findMany({ where: { kind: { in: ["school", "teacher"] } } }),
    datasets: datasets.filter((dataset) => dataset !== null),
  };
}

export const importJob: JobDefinition<ImportInput> = {
  kind: "import",

  async perform({ store, input, requester, ...control }) {
    const { id, name, parentId, dropLaterVersions, simulated, files, options } = input;
    const parent =
      parentId === null ? null : await store.db.dataset.findUniqueOrThrow({ where: { id: parentId } });
    const laterVersions = parent && dropLaterVersions ? await listLaterVersions(store.db, parent) : [];
    const task: ImportTask = {
      id,
      parent,
      replace: input.replace ?? false,
      laterVersion: await findReadableVersion(store.db, laterVersions),
      storedCodes: options.ids == null ? await loadStoredCodes(store, parent?.familyId) : null,
      directory: store.directory,
      pseudonymKey: store.keys.pseudonym,
      files: await Promise.all(files.map((file) => resolvePanelFile(store, file))),
      options,
    };
    const prepared = await runInSubprocess<ImportTask, PreparedDataset>(
      new URL("./import.worker.js", import.meta.url),
      task,
      control,
    );
    return async (tx) => {
      if (options.ids == null) await rejectConflictingUnitCodes(tx, prepared.units);
      const { event } = await saveDataset(tx, prepared, { name, simulated, createdById: requester.id });
      // Checked again under the directory lock: a correction may have been accepted during the read.
      if (parent) await requireLatest(tx, laterVersions.at(0) ?? parent, id);
      await getAuditLog(store).append(tx, requester, event);
      return { datasetId: id };
    };
  },

  async onFailure(tx, { store, jobId, input, requester, state }) {
    await store.columns.destroyKey(input.id);
    // Cancelling is logged by whoever does it, who may not be the requester.
    if (state === "failed")
      await getAuditLog(store).append(tx, requester, { action: "import.failed", jobId });
  },

  uploads: ({ files }) => files.map(({ uploadId }) => uploadId),

  retryableErrorCodes: ["INVALID_INPUT", "CONFLICT"],
};
