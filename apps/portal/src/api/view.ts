import { hash } from "node:crypto";
import { cookies } from "next/headers";

const VIEW_COOKIE = "chalkline_view";

/** The release that every page shows in place of the current results, and the school that an admin previews. */
export interface View {
  readonly releaseId: string;
  readonly schoolId: string | null;
}

/** The cookie holds this digest, so that a view ends with the session that chose it. */
async function computeSessionDigest(): Promise<string> {
  return hash("sha256", (await cookies()).get("chalkline_session")?.value ?? "");
}

export async function readView(): Promise<View | null> {
  const fields = new URLSearchParams((await cookies()).get(VIEW_COOKIE)?.value);
  const releaseId = fields.get("release") ?? "";
  if (!/^[\w-]+$/.test(releaseId) || fields.get("session") !== (await computeSessionDigest())) return null;
  return { releaseId, schoolId: fields.get("school") };
}

export async function writeView(view: View | null): Promise<void> {
  const cookieStore = await cookies();
  if (view === null) return void cookieStore.delete(VIEW_COOKIE);
  const fields = new URLSearchParams({ release: view.releaseId, session: await computeSessionDigest() });
  if (view.schoolId !== null) fields.set("school", view.schoolId);
  cookieStore.set(VIEW_COOKIE, fields.toString(), { httpOnly: true, sameSite: "lax" });
}

/** The request headers that ask the API for the view. The API checks that the user may have it. */
export async function buildViewHeaders(): Promise<Record<string, string>> {
  const view = await readView();
  if (view === null) return {};
  const { releaseId, schoolId: school } = view;
  return {
    "chalkline-release": releaseId,
    ...(school !== null && { "chalkline-preview": new URLSearchParams({ school }).toString() }),
  };
}
