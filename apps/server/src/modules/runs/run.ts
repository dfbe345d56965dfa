import { Field, ID, ObjectType } from "type-graphql";
import { RunKind as RUN_KINDS } from "../../platform/database/prisma.ts";
import { createConnectionType } from "../../platform/graphql/connection.ts";
import { registerEnum } from "../../platform/graphql/enums.ts";

export const RunKind = registerEnum(
  "RunKind",
  Object.values(RUN_KINDS),
  "Whether a run fits a model or is a study.",
);

@ObjectType("Run", { description: "One model or study on one dataset. Once finished, it never changes." })
export class Run {
  @Field(() => ID, { description: "The run's id." })
  id!: string;

  @Field(() => RunKind, { description: "Whether it is a model or a study." })
  kind!: string;

  @Field(() => String, { description: "The name of the model or study, such as `teacher-hlm`." })
  name!: string;

  @Field(() => String, { nullable: true, description: "The subject, or `all` for a composite." })
  subject!: string | null;

  @Field(() => ID, { nullable: true, description: "Null for a study that simulates its own data." })
  datasetId!: string | null;

  @Field(() => Date, { description: "When it was asked for." })
  createdAt!: Date;
}

export const RunConnection = createConnectionType(Run, "Run");
