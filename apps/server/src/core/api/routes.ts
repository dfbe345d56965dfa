import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { ChalklineError } from "@chalkline/estimation/internal";
import { LIMITS } from "@chalkline/intake/internal";
import express, { type Request, type RequestHandler, type Response, Router } from "express";
import { getAuditLog } from "../audit/log.ts";
import type { Download, DownloadFile } from "./module.ts";
import { parseInput, shortText } from "../identity/users.ts";
import { getViewer, OPERATOR } from "../identity/viewer.ts";
import { type RequestQueue, scheduleRequest } from "../../platform/scheduling/request-scope.ts";
import { createSchedulerRegistry } from "../../platform/scheduling/user-scheduler.ts";
import type { Store } from "../../platform/store/store.ts";
import { hasPermission } from "../roles/role-policies.ts";
import type { Action } from "../roles/actions.ts";

const GRAPHQL_BODY_BYTES = 2 ** 20;
/** One user's concurrent statements on PostgreSQL. */
const MAX_SERVER_STATEMENTS = 2;
const MAX_ACCOUNT_FILE_BYTES = 16 * 2 ** 20;

export const API_PATHS = ["/graphql", "/uploads", "/downloads"];

/** Middleware that authorises `action` on a non-GraphQL route, and logs a denial. */
export function requireAction(store: Store, action: Action): RequestHandler {
  return async (request, _response, next) => {
    const viewer = getViewer(request);
    if (viewer && hasPermission(viewer, action)) return next();
    await getAuditLog(store).record(viewer, { action: "access.denied", attempted: [action] });
    throw viewer
      ? new ChalklineError("FORBIDDEN", `The ${viewer.role} role does not allow ${action}.`)
      : new ChalklineError("UNAUTHENTICATED", "Sign in, or send a token as `Authorization: Bearer`.");
  };
}

export function getQueryParams(request: Request): URLSearchParams {
  return new URLSearchParams(request.originalUrl.split("?").slice(1).join("?"));
}

/** A viewer without `dataset:import` uploads only files of accounts, which are small. */
function checkUploadSize(request: Request, bytes: number): void {
  const viewer = getViewer(request);
  const [maxBytes, limitText] =
    viewer && hasPermission(viewer, "dataset:import")
      ? [LIMITS.fileBytes, `${LIMITS.fileBytes / 2 ** 30} GiB`]
      : [MAX_ACCOUNT_FILE_BYTES, `${MAX_ACCOUNT_FILE_BYTES / 2 ** 20} MiB`];
  if (bytes > maxBytes) throw new ChalklineError("LIMIT_EXCEEDED", `A file can be at most ${limitText}.`);
}

async function* readLimitedBody(request: Request): AsyncGenerator<Buffer> {
  let bytes = 0;
  // The request stays open, so that an error response can still be sent.
  for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    checkUploadSize(request, (bytes += chunk.length));
    yield chunk;
  }
}

async function sendFile(response: Response, { filename, contentType, body }: DownloadFile): Promise<void> {
  response.attachment(filename).type(contentType);
  await pipeline(Readable.from(body, { objectMode: false }), response);
}

/** The routes shared by the public and operator listeners: GraphQL, uploads and downloads. */
export function createApiRouter(
  store: Store,
  graphql: RequestHandler,
  downloads: readonly Download[],
): Router {
  const routes = Router();
  const getScheduler = createSchedulerRegistry(store.embedded ? 1 : MAX_SERVER_STATEMENTS);
  const schedule = (
    queue: RequestQueue,
    request: Request,
    response: Response,
    handle: () => unknown,
  ): unknown => {
    const userId = getViewer(request)?.id ?? `address ${request.ip}`;
    // The operator owns the machine.
    return userId === OPERATOR.id ? handle() : scheduleRequest(getScheduler(userId), queue, response, handle);
  };
  routes.use(API_PATHS, (_request, response, next) => {
    response.set("Cache-Control", "no-store");
    next();
  });
  routes.all("/graphql", express.json({ limit: GRAPHQL_BODY_BYTES }), (request, response, next) => {
    // Apollo reports an undefined body as a missing body parser.
    request.body ??= {};
    return schedule("requests", request, response, () => graphql(request, response, next));
  });

  routes.use("/uploads", requireAction(store, "account:manage"));
  routes.post("/uploads", async (request, response) => {
    checkUploadSize(request, Number(request.headers["content-length"] ?? 0));
    const fileName = parseInput(shortText, getQueryParams(request).get("name") ?? "upload");
    // After a failure the body is drained, so that the client can read the error response.
    const { id, name, bytes } = await store.uploads
      .save(fileName, readLimitedBody(request))
      .finally(() => request.resume());
    response.status(201).json({ id, name, bytes });
  });
  routes.delete("/uploads/:id", async (request, response) => {
    await store.jobs.deleteUnusedUploads([request.params.id]);
    response.status(204).end();
  });

  for (const download of downloads) {
    routes.get(`/downloads/${download.path}`, (request, response) =>
      schedule("downloads", request, response, async () => {
        const params = request.params as Record<string, string>;
        const query = getQueryParams(request);
        await sendFile(response, await download.open({ store, viewer: getViewer(request), params, query }));
      }),
    );
  }
  routes.use(API_PATHS, () => {
    throw new ChalklineError("NOT_FOUND", "There is nothing at this address.");
  });
  return routes;
}
