import { findModel } from "@chalkline/estimation/internal";
import { Args, Ctx, FieldResolver, Resolver, Root } from "type-graphql";
import type { Context } from "../../core/access/context.ts";
import { UnitKind } from "../../core/api/enums.ts";
import type { Run as RunRow } from "../../platform/database/prisma.ts";
import { Run } from "../runs/index.ts";
import { EstimateConnection, type EstimatePage, loadRunEstimatePage } from "./page.ts";
import { EstimateSelection } from "./selection.ts";

@Resolver(() => Run)
export class RunEstimateFields {
  @FieldResolver(() => UnitKind, { nullable: true, description: "Whose effects a model estimates." })
  unitKind(@Root() { kind, name }: RunRow): string | null {
    return kind === "model" ? findModel(name).unitKind : null;
  }

  @FieldResolver(() => EstimateConnection, { description: "Those of its estimates that you may see." })
  estimates(
    @Root() run: RunRow,
    @Args(() => EstimateSelection) selection: EstimateSelection,
    @Ctx() context: Context,
  ): Promise<EstimatePage> {
    return loadRunEstimatePage(context, run, selection);
  }
}
