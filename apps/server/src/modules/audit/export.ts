import { ChalklineError } from "@chalkline/estimation/internal";
import * as z from "zod";
import { serveDownload } from "../../core/api/download.ts";
import type { Download } from "../../core/api/module.ts";
import { loadCurrentCheckpoint } from "../../core/audit/proofs.ts";
import type { Store } from "../../platform/store/store.ts";
import { buildLogConditions, type LogFilter, validateLogFilter } from "./search.ts";
import { type EntryCondition, streamEntryBatches } from "./segments.ts";

const textSchema = z
  .string()
  .regex(/^[^\0]*$/)
  .optional();
const timeSchema = z.coerce.date("Give a time in ISO 8601, such as 2026-06-30T12:00:00Z.").optional();
const filterSchema = z.strictObject({
  action: textSchema,
  actor: textSchema,
  teacherId: textSchema,
  schoolId: textSchema,
  runId: textSchema,
  datasetId: textSchema,
  from: timeSchema,
  to: timeSchema,
}) satisfies z.ZodType<LogFilter>;

function parseLogFilter(query: URLSearchParams): LogFilter {
  const parsed = filterSchema.safeParse(Object.fromEntries(query));
  if (parsed.success) return parsed.data;
  const [{ path, message }] = parsed.error.issues;
  throw new ChalklineError("INVALID_INPUT", `The log cannot be filtered by "${path.join()}". ${message}`);
}

async function* streamLogLines(
  store: Store,
  conditions: readonly EntryCondition[],
  size: number,
): AsyncGenerator<string> {
  for await (const rows of streamEntryBatches(store, conditions, size, "asc"))
    yield rows.map(({ body }) => `${body}\n`).join("");
}

/** Oldest first. Each line holds the exact bytes that were hashed, so any RFC 6962 code can rebuild the tree. */
export const logDownload: Download = {
  path: "audit/log.jsonl",
  open: (request) =>
    serveDownload(request, "log:read", async ({ store }) => {
      const filter = parseLogFilter(request.query);
      await validateLogFilter(store, filter);
      const conditions = await buildLogConditions(store, filter);
      const { size } = await loadCurrentCheckpoint(store);
      return {
        filename: "log.jsonl",
        contentType: "application/jsonl",
        body: streamLogLines(store, conditions, size),
      };
    }),
};
