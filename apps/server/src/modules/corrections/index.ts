import type { ServerModule } from "../../core/api/module.ts";
import { correctionJob } from "./accept-job.ts";
import { CorrectionFields, EstimateCorrectionFields } from "./fields.ts";
import { CorrectionResolver } from "./resolver.ts";

export { readRequest } from "./details.ts";

/** Requests to correct a score or roster link, with their previews and decisions. */
export const correctionsModule: ServerModule = {
  resolvers: [CorrectionResolver, CorrectionFields, EstimateCorrectionFields],
  jobs: [correctionJob],
};
