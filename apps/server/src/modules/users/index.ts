import type { ServerModule } from "../../core/api/module.ts";
import { BulkUserResolver } from "./bulk-resolver.ts";
import { TokenResolver, UserResolver } from "./resolvers.ts";
import { ViewerResolver } from "./viewer-type.ts";

/** Users, their API tokens and the signed-in viewer. */
export const usersModule: ServerModule = {
  resolvers: [UserResolver, BulkUserResolver, TokenResolver, ViewerResolver],
};
