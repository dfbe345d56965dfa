import type { ServerModule } from "../../core/api/module.ts";
import { RetentionResolver } from "./resolver.ts";

/** Legal holds, and the destruction of a dataset's student rows. */
export const retentionModule: ServerModule = {
  resolvers: [RetentionResolver],
};
