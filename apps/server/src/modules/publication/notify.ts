import type { Viewer } from "../../core/identity/viewer.ts";
import type { Transaction } from "../../platform/database/prisma.ts";
import type { Store } from "../../platform/store/store.ts";
import { isMailEnabled, sendNotice } from "../notices/index.ts";

const NOTICES = {
  published: {
    subject: "New growth results are published",
    text: "Results that concern you have been published.",
  },
  amended: {
    subject: "Growth results were corrected",
    text: "Results that concern you were corrected after an appeal.",
  },
  withdrawn: {
    subject: "Growth results were withdrawn",
    text: "Results that concern you were withdrawn, and must not be used. Sign in to see when and why.",
  },
} as const;

/** Emails the teachers, principals and district users who have an estimate in `runs`. Call it last in `tx`. */
export async function notifyAffectedUsers(
  tx: Transaction,
  { store, actor }: { readonly store: Store; readonly actor: Viewer },
  change: keyof typeof NOTICES,
  runs: readonly { readonly runId: string; readonly unitKeys?: readonly string[] | null }[],
): Promise<void> {
  if (!(await isMailEnabled(tx))) return;
  const units = await tx.estimate.groupBy({
    by: ["unitKind", "unitId", "schoolIds"],
    where: {
      OR: runs.map(({ runId, unitKeys }) => ({ runId, ...(unitKeys && { unitKey: { in: [...unitKeys] } }) })),
    },
  });
  const teacherIds = new Set(units.flatMap(({ unitKind, unitId }) => (unitKind === "teacher" ? unitId : [])));
  const schoolIds = [...new Set(units.flatMap((unit) => unit.schoolIds))];
  const principalSchoolIds = new Set(
    units.flatMap((unit) => (unit.unitKind === "district" ? [] : unit.schoolIds)),
  );
  const schools = await tx.unit.findMany({ where: { kind: "school", unitId: { in: schoolIds } } });
  const recipients = {
    OR: [
      { teacherId: { in: [...teacherIds] } },
      { schoolIds: { hasSome: [...principalSchoolIds] } },
      { districtId: { in: [...new Set(schools.flatMap(({ districtId }) => districtId ?? []))] } },
    ],
  };
  await sendNotice(tx, store, actor, { ...NOTICES[change], recipients, path: "/" });
}
