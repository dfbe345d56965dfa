import { ChalklineError } from "@chalkline/estimation/internal";

const DISK_FULL_CODES = ["ENOSPC", "EDQUOT", "EFBIG", "53100"];

/** Node's, PostgreSQL's and Prisma's codes for a database that cannot be reached. */
const UNREACHABLE_CODES =
  /^(ECONNREFUSED|ECONNRESET|EPIPE|ETIMEDOUT|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH|08...|57P0[123]|25P03|53300|P100[128]|P1017|P2024|P2028|DatabaseNotReachable|ConnectionClosed|SocketTimeout)$/;
/** pg gives these no code. */
const LOST_CONNECTION_MESSAGES =
  /^(Connection terminated|timeout exceeded when trying to connect|Client .* not queryable)/;

interface ErrorLike {
  readonly code?: unknown;
  readonly originalCode?: unknown;
  readonly kind?: unknown;
  readonly message?: unknown;
  readonly cause?: unknown;
  readonly meta?: { readonly driverAdapterError?: unknown };
}

function* iterateCauses(error: unknown): Generator<ErrorLike> {
  if (typeof error !== "object" || error === null) return;
  const errorLike: ErrorLike = error;
  yield errorLike;
  yield* iterateCauses(errorLike.cause ?? errorLike.meta?.driverAdapterError);
}

/** The codes of an error and of all that it wraps. Unlike messages, they never quote data. */
export function getErrorCodes(error: unknown): string[] {
  return [...iterateCauses(error)]
    .flatMap(({ code, originalCode, kind }) => [code, originalCode, kind])
    .filter((code) => typeof code === "string");
}

export function isDatabaseUnreachable(error: unknown): boolean {
  return (
    getErrorCodes(error).some((code) => UNREACHABLE_CODES.test(code)) ||
    [...iterateCauses(error)].some(({ message }) => LOST_CONNECTION_MESSAGES.test(String(message)))
  );
}

/** The user-facing form of an expected or infrastructure error; null for an internal error. */
export function toPublicError(error: unknown): ChalklineError | null {
  if (error instanceof ChalklineError) return error;
  if (getErrorCodes(error).some((code) => DISK_FULL_CODES.includes(code))) {
    return new ChalklineError("UNAVAILABLE", "The store's disk is full. Free some space and try again.");
  }
  if (isDatabaseUnreachable(error)) {
    return new ChalklineError("UNAVAILABLE", "The database cannot be reached. Try again shortly.");
  }
  return null;
}

/** A bad address, password, database name, privilege or certificate. */
const MISCONFIGURATION_CODES = /^(ERR_INVALID_URL|28...|3D000|3F000|42501|.*CERT.*)$/;

/** Only the operator sees why a store did not open, so the database's message can be included. */
export function toStoreOpenError(error: unknown): unknown {
  const { message } = error as Error;
  const isMisconfigured =
    getErrorCodes(error).some((code) => MISCONFIGURATION_CODES.test(code)) ||
    /^SASL|support SSL/.test(message);
  if (isMisconfigured) return new ChalklineError("INVALID_SETTINGS", `Cannot use DATABASE_URL: ${message}`);
  return toPublicError(error) ?? error;
}
