import { Args, Ctx, FieldResolver, Resolver, Root } from "type-graphql";
import type { Context } from "../../core/access/context.ts";
import type { Dataset as DatasetRow, Run as RunRow } from "../../platform/database/prisma.ts";
import type { Page } from "../../platform/graphql/connection.ts";
import { Dataset } from "../datasets/index.ts";
import { paginateRuns, RunSelection } from "./run-resolver.ts";
import { RunConnection } from "./run.ts";

@Resolver(() => Dataset)
export class DatasetRunFields {
  @FieldResolver(() => RunConnection, { description: "The runs on it, newest first." })
  runs(
    @Root() { id }: DatasetRow,
    @Args(() => RunSelection) selection: RunSelection,
    @Ctx() context: Context,
  ): Promise<Page<RunRow>> {
    return paginateRuns(context, selection, id);
  }
}
