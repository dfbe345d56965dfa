import { parseUnitKind } from "@chalkline/estimation/internal";
import type { StudentGroup } from "@chalkline/ledger/internal";
import { Args, Ctx, FieldResolver, Resolver, Root } from "type-graphql";
import type { Context } from "../../core/access/context.ts";
import { Policy } from "../../core/access/policy.ts";
import type { Estimate as EstimateRow } from "../../platform/database/prisma.ts";
import { createConnectionType, createPage, type Page, PageArgs } from "../../platform/graphql/connection.ts";
import { Estimate } from "../estimates/index.ts";
import { loadExplanationSummary, loadRunDataset, queryExplanation } from "./explain.ts";
import type { ExplanationSummary, StudentIds, StudentList } from "./messages.ts";
import { CountedStudent, Explanation, LeftOutStudent } from "./types.ts";

const EXPLANATION_COST = 2000;

interface VisibleExplanation extends ExplanationSummary {
  readonly estimate: EstimateRow;
  /** Recorded in the audit log if any student row is read. */
  readonly group: StudentGroup;
}

function paginateStudents(
  context: Context,
  { estimate, group, rowCounts }: VisibleExplanation,
  list: StudentList,
  args: PageArgs,
): Page<StudentIds> {
  context.memoize(JSON.stringify(group), () => context.reads.recordStudents(group));
  return createPage(args, {
    countRows: () => Promise.resolve(rowCounts[list]),
    loadRows: (skip, take) => queryExplanation(context, estimate, { kind: "page", list, skip, take }),
  });
}

@Resolver(() => Estimate)
export class EstimateExplanationResolver {
  @Policy("explanation:read")
  @FieldResolver(() => Explanation, {
    nullable: true,
    complexity: EXPLANATION_COST,
    description: "Its derivation. None can be had once its dataset's rows are destroyed.",
  })
  async explanation(@Root() estimate: EstimateRow, @Ctx() context: Context): Promise<VisibleExplanation> {
    const summary = await loadExplanationSummary(context, estimate);
    const { visibleSchoolIds } = context.scope.rowPolicy;
    const group: StudentGroup = {
      datasetId: (await loadRunDataset(context, estimate.runId)).id,
      unitKind: parseUnitKind(estimate.unitKind),
      unitId: estimate.unitId,
      subjects: summary.subjects,
      years: summary.years,
      grade: estimate.grade,
      schoolIds: visibleSchoolIds && [...visibleSchoolIds],
    };
    return { ...summary, estimate, group };
  }
}

const CountedConnection = createConnectionType(CountedStudent, "CountedStudent");
const LeftOutConnection = createConnectionType(LeftOutStudent, "LeftOutStudent");

@Resolver(() => Explanation)
export class ExplanationResolver {
  @FieldResolver(() => CountedConnection, {
    description: "With `otherStudents`, their contributions add up to the estimate.",
  })
  counted(
    @Root() explanation: VisibleExplanation,
    @Ctx() context: Context,
    @Args(() => PageArgs) args: PageArgs,
  ): Page<StudentIds> {
    return paginateStudents(context, explanation, "counted", args);
  }

  @FieldResolver(() => LeftOutConnection, { description: "The unit's students who do not count, and why." })
  leftOut(
    @Root() explanation: VisibleExplanation,
    @Ctx() context: Context,
    @Args(() => PageArgs) args: PageArgs,
  ): Page<StudentIds> {
    return paginateStudents(context, explanation, "leftOut", args);
  }
}
