import type { PublicationEvent, PublicationState } from "../../platform/database/prisma.ts";

const LATEST_FIRST = ["withdrawn", "superseded", "published"] as const;

export function getPublicationState(
  events: readonly Pick<PublicationEvent, "state">[],
): PublicationState | "draft" {
  return LATEST_FIRST.find((state) => events.some((event) => event.state === state)) ?? "draft";
}
