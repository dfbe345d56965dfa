import { serveTask } from "../../platform/subprocess/serve.ts";
import { type BatchTask, createBatchHandler } from "./batch-tasks.ts";

serveTask<BatchTask, unknown>(createBatchHandler());
