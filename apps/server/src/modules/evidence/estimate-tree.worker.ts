import { serveTask } from "../../platform/subprocess/serve.ts";
import { buildStoredEstimateTree } from "./estimate-tree.ts";

serveTask(buildStoredEstimateTree);
