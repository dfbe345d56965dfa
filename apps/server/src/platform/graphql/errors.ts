import { GraphQLError, type GraphQLFormattedError } from "graphql";
import { getErrorCodes, toPublicError } from "../runtime/errors.ts";
import type { Store } from "../store/store.ts";

/** PostgreSQL's code for text that it cannot hold, which in practice means a NUL character. */
const INVALID_TEXT_SQLSTATE = "22021";

/** Unwraps the errors that graphql and Apollo wrap around a thrown value. */
export function getOriginalError(error: unknown): unknown {
  return error instanceof GraphQLError && error.originalError ? getOriginalError(error.originalError) : error;
}

/** Expected errors keep their message and code. Others are masked, as they could quote data or internals. */
export function formatError(
  store: Store,
  { message, locations, path, extensions }: GraphQLFormattedError,
  error: unknown,
): GraphQLFormattedError {
  const buildError = (code: unknown, text: string): GraphQLFormattedError => ({
    message: text,
    locations,
    path,
    extensions: { code },
  });
  const cause = getOriginalError(error);
  const publicError = toPublicError(cause);
  if (publicError) return buildError(publicError.code, publicError.message);
  if (getErrorCodes(cause).includes(INVALID_TEXT_SQLSTATE))
    return buildError("INVALID_INPUT", "Text cannot hold a NUL character.");
  const isRequestError =
    !path && extensions?.code !== undefined && extensions.code !== "INTERNAL_SERVER_ERROR";
  if (isRequestError) return buildError(extensions.code, message);

  store.log.error({ err: cause }, "A resolver failed.");
  return buildError("INTERNAL_SERVER_ERROR", "Something went wrong on the server.");
}
