// The public API, installed as chalkline/ledger. docs/library.md lists it.
export { verifyBundle, verifyReceipt } from "./internal.ts";
export type { VerifiedBundle, VerifiedReceipt } from "./internal.ts";
