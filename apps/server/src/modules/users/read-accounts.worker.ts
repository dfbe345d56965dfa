import { serveTask } from "../../platform/subprocess/serve.ts";
import { readAccountChunks } from "./account-rows.ts";

serveTask(readAccountChunks);
