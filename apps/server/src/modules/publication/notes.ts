import { randomUUID } from "node:crypto";
import { getAuditLog } from "../../core/audit/log.ts";
import { computeRecordDigest } from "../../core/audit/record-digest.ts";
import type { Viewer } from "../../core/identity/viewer.ts";
import type { ReviewNote } from "../../platform/database/prisma.ts";
import { validateUserText } from "../../platform/graphql/user-text.ts";
import type { Store } from "../../platform/store/store.ts";

export function addNote(
  store: Store,
  actor: Viewer,
  input: Pick<ReviewNote, "runId" | "estimateId" | "signOff" | "text">,
): Promise<ReviewNote> {
  const data = {
    ...input,
    text: validateUserText(input.text, "A note"),
    id: randomUUID(),
    author: actor.email,
  };
  return store.transaction(async (tx) => {
    const note = await tx.reviewNote.create({ data: { ...data, time: new Date() } });
    await getAuditLog(store).append(tx, actor, {
      action: note.signOff ? "run.signed-off" : "run.noted",
      runId: note.runId,
      noteId: note.id,
      recordDigest: computeRecordDigest(note),
    });
    return note;
  });
}
