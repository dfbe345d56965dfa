import { authorize, isDenial } from "../access/policy.ts";
import type { DownloadFile, DownloadRequest } from "./module.ts";
import { Context } from "../access/context.ts";
import type { Action } from "../roles/actions.ts";

/** Authorises `action`, opens the file in the viewer's scope, and logs the read before the first byte is sent. */
export async function serveDownload(
  { store, viewer, query }: DownloadRequest,
  action: Action,
  open: (context: Context) => Promise<DownloadFile>,
): Promise<DownloadFile> {
  const context = new Context(store, viewer, query.get("purpose"));
  try {
    authorize(context, action);
    const file = await open(context);
    context.reads.recordField(`download ${action}`);
    return file;
  } catch (error) {
    if (isDenial(error)) context.reads.recordDenial(action);
    throw error;
  } finally {
    await context.reads.commit(store, context.actor);
  }
}
