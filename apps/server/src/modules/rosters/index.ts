import type { ServerModule } from "../../core/api/module.ts";
import { closeRostersJob } from "./close-job.ts";
import { RosterSchoolFields, RosterWindowFields } from "./fields.ts";
import { RosterResolver } from "./resolver.ts";

export { parseSchoolEntries } from "./window.ts";

/** Teachers' and principals' verification of a year's links, and the students' names that it may show. */
export const rostersModule: ServerModule = {
  resolvers: [RosterResolver, RosterWindowFields, RosterSchoolFields],
  jobs: [closeRostersJob],
};
