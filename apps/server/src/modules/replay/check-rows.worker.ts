import { serveTask } from "../../platform/subprocess/serve.ts";
import { findIntegrityError, type IntegrityCheckInput } from "../runs/worker-api.ts";

serveTask((check: IntegrityCheckInput) => findIntegrityError(check));
