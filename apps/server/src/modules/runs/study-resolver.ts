import { findStudy, type ResultTable as Table } from "@chalkline/estimation/internal";
import { GraphQLScalarType } from "graphql";
import { Ctx, Field, FieldResolver, ObjectType, Resolver, Root } from "type-graphql";
import type { Context } from "../../core/access/context.ts";
import { Policy } from "../../core/access/policy.ts";
import type { Run as RunRow } from "../../platform/database/prisma.ts";
import { loadResult } from "./loaders.ts";
import { type OneOf, StudyResult, toFieldName } from "./registry-types.ts";
import { Run } from "./run.ts";
import { type AliasEntry, resolveAliases } from "./study-aliases.ts";
import { resolvePersonalRows } from "./study-result.ts";
import { isPseudonymOfKind } from "../../core/access/pseudonyms.ts";

const RESULT_COST = 1000;

const Cell = new GraphQLScalarType({ name: "Cell", description: "A string or a number." });

@ObjectType("ResultTable", { description: "Part of a result, laid out to be read or saved." })
class ResultTable {
  @Field(() => String, { description: "What the table shows." })
  title!: string;

  @Field(() => [String], { description: "The headings." })
  columns!: string[];

  @Field(() => [[Cell]], { nullable: "items", description: "The rows, with a cell for each heading." })
  rows!: Table["rows"];
}

/** Null for a model, and until the study has finished. */
export function loadStudyResult(context: Context, run: RunRow): Promise<Record<string, unknown> | null> {
  return context.memoize(`study ${run.id}`, async () => {
    const stored = run.kind === "study" ? await loadResult(context, run.id) : null;
    if (!stored) return null;
    const aliasTable = stored.aliases as AliasEntry[];
    for (const [, pseudonym, id] of aliasTable) {
      if (id !== null && isPseudonymOfKind(pseudonym, "teacher")) context.reads.recordUnit("teacher", id);
    }
    const result = await resolvePersonalRows(context, run, stored.result);
    return resolveAliases(result, aliasTable, context.scope.rowPolicy.seesTeacherNames) as Record<
      string,
      unknown
    >;
  });
}

@Resolver(() => Run)
export class StudyResolver {
  @Policy("run:inspect")
  @FieldResolver(() => StudyResult, {
    nullable: true,
    complexity: RESULT_COST,
    description:
      "A finished study's result. A researcher gets lists of teachers in the order of their pseudonyms.",
  })
  async result(@Root() run: RunRow, @Ctx() context: Context): Promise<OneOf | null> {
    const result = await loadStudyResult(context, run);
    return result && { [toFieldName(run.name)]: result };
  }

  @Policy("run:inspect")
  @FieldResolver(() => [ResultTable], {
    nullable: true,
    complexity: RESULT_COST,
    description: "A finished study's result, as the command prints it.",
  })
  async tables(@Root() run: RunRow, @Ctx() context: Context): Promise<Table[] | null> {
    const result = await loadStudyResult(context, run);
    return result && findStudy(run.name).tables(result);
  }
}
