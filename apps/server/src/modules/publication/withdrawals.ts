import { findModel } from "@chalkline/estimation/internal";
import { Ctx, Field, ObjectType, Query, Resolver } from "type-graphql";
import type { Context } from "../../core/access/context.ts";
import { Policy } from "../../core/access/policy.ts";
import { describeVariant, isCurrent } from "../../core/access/published-runs.ts";
import { QUERY_COST } from "../../platform/graphql/limits.ts";

@ObjectType("Withdrawal", { description: "A notice that results which you could see were withdrawn." })
class Withdrawal {
  @Field(() => Date, { description: "When." })
  time!: Date;

  @Field(() => String, {
    nullable: true,
    description: "Why, as the admin wrote it. Null if it was written in version 0.1.0.",
  })
  reason!: string | null;

  @Field(() => String, { nullable: true, description: "The release that the results were part of." })
  releaseName!: string | null;

  @Field(() => [String], { description: "What was withdrawn, such as `Teachers by year, math`." })
  results!: string[];

  @Field(() => Boolean, { description: "Whether other results have been published in place of them all." })
  replaced!: boolean;
}

@Resolver()
export class WithdrawalResolver {
  @Policy("estimate:read")
  @Query(() => [Withdrawal], {
    complexity: QUERY_COST,
    description: "The withdrawals of results in your scope, newest first.",
  })
  async withdrawals(@Ctx() { scope, store: { db } }: Context): Promise<Withdrawal[]> {
    const withdrawn = new Map((await scope.listWithdrawnRuns()).map((run) => [run.runId, run]));
    if (withdrawn.size === 0) return [];
    const currentSlots = new Set((await scope.listPublishedRuns()).filter(isCurrent).map(({ slot }) => slot));
    const events = await db.publicationEvent.findMany({
      where: { runId: { in: [...withdrawn.keys()] }, state: "withdrawn" },
      include: { run: true },
      orderBy: { time: "desc" },
    });
    const releases = await db.release.findMany({ select: { id: true, name: true } });
    const getReleaseId = (runId: string): unknown => withdrawn.get(runId)?.releaseId;
    const groups = Map.groupBy(events, ({ runId, reason }) => JSON.stringify([getReleaseId(runId), reason]));
    return Array.from(groups.values(), (group) => ({
      time: group[0].time,
      reason: group[0].isReasonShown ? group[0].reason : null,
      releaseName: releases.find(({ id }) => id === getReleaseId(group[0].runId))?.name ?? null,
      results: [
        ...new Set(
          group.map(({ run }) =>
            [findModel(run.name).title, run.subject !== "all" && run.subject, describeVariant(run)]
              .filter(Boolean)
              .join(", "),
          ),
        ),
      ].sort(),
      replaced: group.every(({ runId }) => currentSlots.has(withdrawn.get(runId)?.slot ?? "")),
    }));
  }
}
