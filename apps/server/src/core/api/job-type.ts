import { Field, Float, ID, ObjectType } from "type-graphql";
import { registerEnum } from "../../platform/graphql/enums.ts";
import { JobState as JOB_STATES } from "../../platform/database/prisma.ts";

export const JobState = registerEnum("JobState", Object.values(JOB_STATES), "How far a job has come.");

@ObjectType("Job", { description: "An import or a run, as work that takes time." })
export class Job {
  @Field(() => ID, { description: "The job's id." })
  id!: string;

  @Field(() => String, { description: "`import` or `run`." })
  kind!: string;

  @Field(() => JobState, { description: "How far it has come." })
  state!: string;

  @Field(() => String, { nullable: true, description: "What it is doing." })
  progressMessage!: string | null;

  @Field(() => Float, { nullable: true, description: "The share of that which is done, where it is known." })
  progressFraction!: number | null;

  @Field(() => String, { nullable: true, description: "If it failed: one of the API's error codes." })
  errorCode!: string | null;

  @Field(() => String, { nullable: true, description: "If it failed or was cancelled: why." })
  errorMessage!: string | null;

  @Field(() => Date, { description: "When it was asked for." })
  createdAt!: Date;

  @Field(() => Date, { nullable: true, description: "When a worker took it up." })
  startedAt!: Date | null;

  @Field(() => Date, { nullable: true, description: "When it ended, in any way." })
  finishedAt!: Date | null;
}
