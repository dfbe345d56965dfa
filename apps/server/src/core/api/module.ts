import type { ClassType } from "type-graphql";
import type { Viewer } from "../identity/viewer.ts";
import type { JobDefinition } from "./job-definition.ts";
import type { Store } from "../../platform/store/store.ts";

export interface DownloadRequest {
  readonly store: Store;
  readonly viewer: Viewer | null;
  readonly params: Readonly<Record<string, string>>;
  readonly query: URLSearchParams;
}

export interface DownloadFile {
  readonly filename: string;
  readonly contentType: string;
  readonly body: Iterable<string | Uint8Array> | AsyncIterable<string | Uint8Array>;
}

/** A file served at `GET /downloads/<path>`. `open` applies the policy and logs the read before it returns. */
export interface Download {
  readonly path: string;
  open(request: DownloadRequest): Promise<DownloadFile>;
}

/** The resolvers, jobs and downloads that one module registers with the server. */
export interface ServerModule {
  readonly resolvers: readonly ClassType[];
  readonly jobs?: readonly JobDefinition<unknown>[];
  readonly downloads?: readonly Download[];
  /** Releases the module's resources for `store`, such as workers and caches. */
  close?(store: Store): Promise<void> | void;
}
