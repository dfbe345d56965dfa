/** For a process that fits large columns. V8 otherwise marks the whole heap for every 64 MB of typed arrays. */
export const TYPED_ARRAY_HEAP_FLAG = "--external-memory-accounted-in-global-limit";
