import type { JobHandler } from "../../platform/jobs/definition.ts";
import type { Store } from "../../platform/store/store.ts";
import type { Viewer } from "../identity/viewer.ts";

/** A module's kind of background job. Its requester is the viewer who enqueued it. */
export type JobDefinition<Input> = JobHandler<Input, Store, Viewer>;
