import { forbidden, unauthorized } from "next/navigation";
import { cache } from "react";
import { executeIfSignedIn } from "./client.ts";
import { graphql, type ResultOf } from "./graphql.ts";

const VIEWER = graphql(`
  query Viewer {
    viewer {
      id
      email
      role
      schoolIds
      teacherId
      districtId
      actions
    }
  }
`);

export type Viewer = ResultOf<typeof VIEWER>["viewer"];
export type Role = Viewer["role"];

export const findViewer = cache(async () => (await executeIfSignedIn(VIEWER, {}))?.viewer);

/** Responds with 403 unless the viewer has `action`. This only avoids a broken page; the server protects the data. */
export async function requireViewer(action?: string): Promise<Viewer> {
  const viewer = (await findViewer()) ?? unauthorized();
  return !action || viewer.actions.includes(action) ? viewer : forbidden();
}

/** Whether the viewer's role allows an action, such as `run:publish`. */
export async function hasPermission(action: string): Promise<boolean> {
  return (await requireViewer()).actions.includes(action);
}
