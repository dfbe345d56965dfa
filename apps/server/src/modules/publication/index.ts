import type { ServerModule } from "../../core/api/module.ts";
import { EstimateReviewResolver } from "./estimate-resolver.ts";
import { PublicationResolver } from "./resolver.ts";
import { WithdrawalResolver } from "./withdrawals.ts";

export { addAmendment, addPublication, addWithdrawals, requirePassed } from "./events.ts";
export { findCounterpart, findCurrentEstimate, findPredecessorRunIds } from "./loaders.ts";
export { notifyAffectedUsers } from "./notify.ts";
export { checkSignOff } from "./policy.ts";
export { publishRun, refreshEstimateStatistics } from "./publish.ts";
export { PublicationCheck } from "./types.ts";

/** Publishing and withdrawing runs, review notes and sign-off. */
export const publicationModule: ServerModule = {
  resolvers: [PublicationResolver, EstimateReviewResolver, WithdrawalResolver],
};
