import { serveTask } from "../../platform/subprocess/serve.ts";
import { compareStored } from "./compare.ts";

serveTask(compareStored);
