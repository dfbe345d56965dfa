import { serveTask } from "../../platform/subprocess/serve.ts";
import { recompute } from "./recompute.ts";

serveTask(recompute);
