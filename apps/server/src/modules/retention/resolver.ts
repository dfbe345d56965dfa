import {
  Args,
  ArgsType,
  Ctx,
  Field,
  FieldResolver,
  ID,
  Mutation,
  ObjectType,
  Resolver,
  Root,
} from "type-graphql";
import type { Context } from "../../core/access/context.ts";
import { Policy } from "../../core/access/policy.ts";
import { type Dataset as DatasetRow, RetentionChange } from "../../platform/database/prisma.ts";
import { MAX_PAGE_SIZE } from "../../platform/graphql/connection.ts";
import { registerEnum } from "../../platform/graphql/enums.ts";
import { QUERY_COST } from "../../platform/graphql/limits.ts";
import { Dataset, loadRetention } from "../datasets/index.ts";
import { changeHold, destroyStudentRows, VERSION_CHOICES, type VersionChoice } from "./retention.ts";

const Change = registerEnum(
  "RetentionChange",
  Object.values(RetentionChange),
  "What was decided about student rows.",
);

@ObjectType("RetentionEvent", { description: "A legal hold, its release, or a destruction." })
class RetentionEvent {
  @Field(() => Change, { description: "What was done." })
  change!: string;

  @Field(() => String, { description: "Why." })
  reason!: string;

  @Field(() => Date, { description: "When." })
  time!: Date;

  @Field(() => String, { description: "The email address of the admin who did it." })
  author!: string;
}

@ObjectType("Retention", { description: "Whether a dataset's student rows are kept." })
class Retention {
  @Field(() => Boolean, { description: "Whether this version has a legal hold, which covers every version." })
  held!: boolean;

  @Field(() => Boolean, { description: "Whether the key to its student rows has been destroyed." })
  destroyed!: boolean;

  @Field(() => [RetentionEvent], { description: "Oldest first." })
  history!: RetentionEvent[];
}

@ArgsType()
class RetentionArgs {
  @Field(() => ID, { description: "The dataset." })
  id!: string;

  @Field(() => String, { description: "Why. It is kept for good, so name no student." })
  reason!: string;
}

const Versions = registerEnum("VersionChoice", VERSION_CHOICES, "Which versions of a dataset to destroy.");

@ArgsType()
class DestructionArgs extends RetentionArgs {
  @Field(() => Versions, { nullable: true, description: "Required if another version holds student rows." })
  versions?: VersionChoice | null;
}

async function applyHoldChange(
  context: Context,
  { id, reason }: RetentionArgs,
  change: "held" | "released",
): Promise<DatasetRow> {
  const dataset = await context.scope.getDataset(id);
  await changeHold(context.store, context.viewer, dataset, change, reason);
  return dataset;
}

@Resolver(() => Dataset)
export class RetentionResolver {
  @FieldResolver(() => Retention, {
    complexity: QUERY_COST,
    description: "Whether its student rows are kept.",
  })
  retention(@Root() { id }: DatasetRow, @Ctx() { store }: Context): Promise<Retention> {
    return loadRetention(store.db, id);
  }

  @FieldResolver(() => [Dataset], {
    complexity: QUERY_COST,
    description: "All versions of this dataset, newest first. Each has its own copy of the student rows.",
  })
  versions(@Root() { familyId }: DatasetRow, @Ctx() context: Context): Promise<DatasetRow[]> {
    return context.memoize(`versions ${familyId}`, () =>
      context.scope.listDatasets({ familyId }).loadRows(0, MAX_PAGE_SIZE),
    );
  }

  @Policy("dataset:retain")
  @Mutation(() => Dataset, {
    description: "Places a legal hold, so that no version of the dataset can be destroyed.",
  })
  holdDataset(@Ctx() context: Context, @Args(() => RetentionArgs) args: RetentionArgs): Promise<DatasetRow> {
    return applyHoldChange(context, args, "held");
  }

  @Policy("dataset:retain")
  @Mutation(() => Dataset, { description: "Lifts a legal hold." })
  releaseDataset(
    @Ctx() context: Context,
    @Args(() => RetentionArgs) args: RetentionArgs,
  ): Promise<DatasetRow> {
    return applyHoldChange(context, args, "released");
  }

  @Policy("dataset:retain")
  @Mutation(() => Dataset, {
    description: "Destroys the keys to a dataset's student rows, for good. Estimates and the log remain.",
  })
  async destroyDataset(
    @Ctx() { scope, store, viewer }: Context,
    @Args(() => DestructionArgs) args: DestructionArgs,
  ): Promise<DatasetRow> {
    const dataset = await scope.getDataset(args.id);
    await destroyStudentRows(store, viewer, dataset, args);
    return dataset;
  }
}
