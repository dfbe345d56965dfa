import { Arg, Ctx, ID, Mutation, Resolver } from "type-graphql";
import * as z from "zod";
import type { Context } from "../../core/access/context.ts";
import { Policy } from "../../core/access/policy.ts";
import { createOutputType } from "../../platform/graphql/zod-types.ts";
import { HEAVY_COST } from "../../platform/subprocess/concurrency-limit.ts";
import { type Replay, replayRun } from "./replay.ts";

const ReplayType = createOutputType(
  z.object({
    matches: z
      .boolean()
      .describe("Whether the recomputed, logged and stored results are all the same, within 1e-9."),
    exact: z.boolean().describe("Whether they are the same bit for bit, so that the digests are equal."),
    message: z.string().describe("The finding, in words."),
    loggedDigest: z.string().describe("The result digest that the log holds."),
    recomputedDigest: z.string().describe("The digest of what was just computed."),
    loggedEngineVersion: z.string().describe("The engine that made the run."),
    engineVersion: z.string().describe("The engine that computed it again."),
    largestDifference: z
      .object({
        path: z.string().describe("Where in the result it is."),
        stored: z.number().describe("The stored number."),
        recomputed: z.number().describe("The recomputed number."),
        size: z.number().describe("How far apart they are."),
      })
      .meta({ id: "ReplayDifference", description: "A number that came out otherwise." })
      .nullable()
      .describe("Null if no compared number differs."),
  }),
  "Replay",
  "What came of computing a run again.",
);

@Resolver()
export class ReplayResolver {
  @Policy("run:replay")
  @Mutation(() => ReplayType, {
    complexity: HEAVY_COST,
    description: "Computes a run or study again from its stored inputs, and compares digests.",
  })
  async replayRun(
    @Ctx() { store, actor, scope }: Context,
    @Arg("id", () => ID, { description: "A finished run or study." }) id: string,
  ): Promise<Replay> {
    return replayRun(store, actor, (await scope.getRun(id)).id);
  }
}
