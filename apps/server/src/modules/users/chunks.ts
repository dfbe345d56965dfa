import { getRequestScope } from "../../platform/scheduling/request-scope.ts";

/** The accounts of one transaction. It holds the log's lock, for which every other user's read waits. */
const REQUEST_CHUNK_SIZE = 150;
/** A command is outside the bounds on a user's load, and fewer commits are faster. */
const COMMAND_CHUNK_SIZE = 5000;

export function getChunkSize(): number {
  return getRequestScope() ? REQUEST_CHUNK_SIZE : COMMAND_CHUNK_SIZE;
}

export function splitIntoChunks<Item>(items: readonly Item[], chunkSize = getChunkSize()): Item[][] {
  return Array.from({ length: Math.ceil(items.length / chunkSize) }, (_, index) =>
    items.slice(index * chunkSize, (index + 1) * chunkSize),
  );
}
