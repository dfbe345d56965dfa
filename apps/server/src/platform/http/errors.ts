import type { ErrorCode } from "@chalkline/estimation/internal";
import type { ErrorRequestHandler, Request, Response } from "express";
import { toPublicError } from "../runtime/errors.ts";
import type { Store } from "../store/store.ts";

const STATUSES: Partial<Record<ErrorCode, number>> = {
  UNAUTHENTICATED: 401,
  FORBIDDEN: 403,
  NOT_FOUND: 404,
  CONFLICT: 409,
  VERIFICATION_FAILED: 409,
  LIMIT_EXCEEDED: 413,
  UNAVAILABLE: 503,
};

/** Sends an error as JSON. At `/graphql` it has the shape of a GraphQL response. */
export function sendError(
  request: Request,
  response: Response,
  status: number,
  code: string,
  message: string,
): void {
  const isGraphql = request.originalUrl.startsWith("/graphql");
  if (status === 401) response.set("WWW-Authenticate", "Bearer");
  response
    .status(status)
    .json(isGraphql ? { errors: [{ message, extensions: { code } }] } : { error: { code, message } });
}

/** Express and its body parser mark client errors with a 4xx `status`. */
function getClientError(error: unknown): { status: number; limit?: number } | null {
  const { status, limit } = Object(error) as { status?: unknown; limit?: number };
  return typeof status === "number" && status >= 400 && status < 500 ? { status, limit } : null;
}

export function createErrorHandler(store: Store): ErrorRequestHandler {
  // eslint-disable-next-line @typescript-eslint/no-unused-vars -- Express knows this handler by its four parameters
  return (error: unknown, request, response, _next) => {
    const isDisconnected = request.socket.destroyed;
    const publicError = toPublicError(error);
    const clientError = getClientError(error);
    if (!isDisconnected && !clientError && (!publicError || publicError.code === "UNAVAILABLE")) {
      store.log.error({ err: error }, "request failed");
    }
    // Once headers are sent, only closing the connection signals an incomplete download.
    if (isDisconnected || response.headersSent) return void response.destroy();
    response.removeHeader("Content-Disposition");
    response.removeHeader("Content-Type");
    const send = sendError.bind(null, request, response);
    if (publicError) send(STATUSES[publicError.code] ?? 400, publicError.code, publicError.message);
    else if (clientError?.limit)
      send(413, "LIMIT_EXCEEDED", `A request's body can be at most ${clientError.limit} bytes.`);
    else if (clientError)
      send(clientError.status, "INVALID_INPUT", "The request's address or body could not be read.");
    else send(500, "INTERNAL_SERVER_ERROR", "Something went wrong. The server's log has the details.");
  };
}
