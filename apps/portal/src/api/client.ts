import { printDocument, type TadaDocumentNode } from "@chalkline/api-client";
import { refresh } from "next/cache";
import { cookies, headers } from "next/headers";
import { forbidden, notFound, unauthorized } from "next/navigation";
import type { ActionResult } from "../components/action-form.tsx";
import { replaceUuids, RUN_REFERENCE } from "./run-references.ts";
import { buildViewHeaders } from "./view.ts";

interface OperationError {
  readonly message: string;
  readonly extensions?: { readonly code?: string };
}

type OperationResponse<Result> = { data: Result; errors?: undefined } | { errors: readonly OperationError[] };

/** Sends `document` as the signed-in user, so that the server applies access control. Null without a session. */
async function sendOperation<Result, Variables>(
  document: TadaDocumentNode<Result, Variables>,
  variables: Variables,
): Promise<OperationResponse<Result> | null> {
  const session = (await cookies()).get("chalkline_session")?.value;
  if (!session || !/^[\w.-]+$/.test(session)) return null;
  // The server that mounts the portal overwrites this header with its own loopback address.
  const endpoint = (await headers()).get("x-chalkline-api");
  if (!endpoint) throw new Error("The portal must be started by `chalkline serve`.");

  const response = await fetch(endpoint, {
    method: "POST",
    headers: {
      authorization: `Bearer ${session}`,
      "content-type": "application/json",
      ...(await buildViewHeaders()),
    },
    body: JSON.stringify({ query: printDocument(document), variables }),
  });
  if (response.status === 401) return null;
  const body = (await response.json()) as
    OperationResponse<Result> | { error: { code: string; message: string } };
  if (!("error" in body)) return body;
  return { errors: [{ message: body.error.message, extensions: { code: body.error.code } }] };
}

export async function executeIfSignedIn<Result, Variables>(
  document: TadaDocumentNode<Result, Variables>,
  variables: NoInfer<Variables>,
): Promise<Result | null> {
  const body = await sendOperation(document, variables);
  if (!body?.errors) return body?.data ?? null;
  const [{ message, extensions }] = body.errors;
  switch (extensions?.code) {
    case "UNAUTHENTICATED":
      return null;
    case "FORBIDDEN":
      return forbidden();
    case "NOT_FOUND":
    case "BAD_USER_INPUT":
    case "INVALID_INPUT":
      return notFound();
    default:
      throw new Error(message);
  }
}

/** Loads a page's data, or interrupts rendering with the HTTP status that matches the GraphQL error code. */
export async function executeQuery<Result, Variables>(
  document: TadaDocumentNode<Result, Variables>,
  variables: NoInfer<Variables>,
): Promise<Result> {
  return (await executeIfSignedIn(document, variables)) ?? unauthorized();
}

/** A server's error message with names in place of ids. */
export function formatServerMessage(message: string): Promise<string> {
  return replaceUuids(message, async (id) => {
    const body = await sendOperation(RUN_REFERENCE, { id });
    return body && !body.errors ? body.data.run : null;
  });
}

/** Returns `data`, or the first error message as `problem`. For input that the server may reject. */
export async function tryOperation<Result, Variables>(
  document: TadaDocumentNode<Result, Variables>,
  variables: NoInfer<Variables>,
): Promise<{ data: Result; problem?: undefined } | { data?: undefined; problem: string }> {
  const body = (await sendOperation(document, variables)) ?? unauthorized();
  return body.errors ? { problem: await formatServerMessage(body.errors[0].message) } : body;
}

/** Executes a form's mutation and refreshes the page. An error is returned with the server's message. */
export async function submitMutation<Result, Variables>(
  document: TadaDocumentNode<Result, Variables>,
  variables: NoInfer<Variables>,
  buildOutcome: (result: Result) => ActionResult,
): Promise<ActionResult> {
  const body = await tryOperation(document, variables);
  if (body.problem !== undefined) return { tone: "problem", message: body.problem };
  const outcome = buildOutcome(body.data);
  if (!outcome.next) refresh();
  return outcome;
}
