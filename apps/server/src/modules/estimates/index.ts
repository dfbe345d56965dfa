import type { ServerModule } from "../../core/api/module.ts";
import { AchievementResolver, DistrictResolver } from "./district-resolver.ts";
import { estimatesDownload } from "./export.ts";
import { EstimateResolver } from "./resolver.ts";
import { RunEstimateFields } from "./run-fields.ts";
import { SchoolResolver } from "./school-resolver.ts";
import { TeacherResolver } from "./teacher-resolver.ts";

export { Estimate } from "./estimate.ts";

/** A run's estimates, and the districts, schools and teachers that they rate. */
export const estimatesModule: ServerModule = {
  resolvers: [
    EstimateResolver,
    RunEstimateFields,
    AchievementResolver,
    DistrictResolver,
    SchoolResolver,
    TeacherResolver,
  ],
  downloads: [estimatesDownload],
};
