import { serveTask } from "../../platform/subprocess/serve.ts";
import { tryRun } from "./trial.ts";

serveTask(tryRun);
