import { setFlagsFromString } from "node:v8";
import { TYPED_ARRAY_HEAP_FLAG } from "@chalkline/estimation/internal";

/** For a command that fits large columns and exits. */
export function configureGarbageCollection(): void {
  setFlagsFromString(TYPED_ARRAY_HEAP_FLAG);
}
