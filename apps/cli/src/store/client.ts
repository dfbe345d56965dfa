import { existsSync } from "node:fs";
import { constants } from "node:os";
import { printDocument, type TadaDocumentNode } from "@chalkline/api-client";
import { ChalklineError } from "@chalkline/estimation/internal";
import { type StoreClient, openStoreSession } from "@chalkline/server/store-session";
import { reportWaiting, type StoreFlags, getStoreLocation } from "./options.ts";

export type { StoreClient };

/** Calls `work` with an operator client of the store, whether or not `serve` is running on it. */
export async function withStoreClient<Result>(
  flags: StoreFlags,
  work: (client: StoreClient) => Promise<Result>,
  { create = false } = {},
): Promise<Result> {
  // A mistyped path would otherwise give an empty store, which verifies and backs up without complaint.
  if (!create && !existsSync(flags.data)) {
    throw new ChalklineError("NOT_FOUND", `There is no store in ${flags.data}. Name yours with --data.`);
  }
  const session = await openStoreSession(getStoreLocation(flags), reportWaiting);
  let closing: Promise<void> | undefined;
  const close = (): Promise<void> => (closing ??= session.close());
  // Without this, an interrupted import would be resumed by the next command.
  const interrupt = (): void => {
    void session
      .interrupt()
      .finally(close)
      .finally(() => process.exit(128 + constants.signals.SIGINT));
  };
  process.once("SIGINT", interrupt);
  try {
    return await work(session.client);
  } finally {
    await close();
    process.off("SIGINT", interrupt);
  }
}

/** Returns the operation's `data`, or throws its first error as a `ChalklineError`. */
export function executeOperation<Result, Variables extends object>(
  client: StoreClient,
  document: TadaDocumentNode<Result, Variables>,
  variables: NoInfer<Variables>,
): Promise<Result> {
  return client.request(printDocument(document), variables);
}
