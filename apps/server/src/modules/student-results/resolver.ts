import { MIN_GROUP_SIZE } from "@chalkline/reports/suppression";
import {
  classifyOutlook,
  type ModelDetails,
  projection,
  projectionSettings,
  type UnitKind as UnitKindName,
} from "@chalkline/estimation/internal";
import { Arg, Args, ArgsType, Ctx, Field, ID, Query, Resolver } from "type-graphql";
import type { Context } from "../../core/access/context.ts";
import { Policy } from "../../core/access/policy.ts";
import { UnitKind } from "../../core/api/enums.ts";
import type { Run } from "../../platform/database/prisma.ts";
import { createConnectionType, createPage, type Page, PageArgs } from "../../platform/graphql/connection.ts";
import { createListSource } from "../../platform/graphql/list-source.ts";
import { isSimulated } from "../datasets/index.ts";
import { loadSummary, readRunSettings } from "../runs/index.ts";
import { readStudentResults } from "./read.ts";
import type { UnitProjections } from "./select-projections.ts";
import { ProjectionRun, StudentProjection } from "./types.ts";

const PROJECTIONS_COST = 2000;

@ArgsType()
class ProjectionArgs extends PageArgs {
  @Field(() => ID, { description: "A run of `projection`." })
  runId!: string;

  @Field(() => UnitKind, { description: "The kind of unit whose students to list." })
  unitKind!: UnitKindName;

  @Field(() => ID, { description: "The unit's id. A researcher gives a teacher's pseudonym." })
  unitId!: string;
}

async function describeRun(context: Context, run: Run): Promise<ProjectionRun> {
  const { subject, likelyFrom, unlikelyBelow } = projectionSettings.parse(readRunSettings(run));
  const summary = ((await loadSummary(context, run)) as unknown as ModelDetails)
    .projection as ProjectionRun["summary"];
  const minStudents = context.scope.rowPolicy.suppressesSmallGroups ? MIN_GROUP_SIZE : 0;
  const { calibration } = summary;
  return {
    runId: run.id,
    subject,
    simulated: await isSimulated(context, run),
    likelyFrom,
    unlikelyBelow,
    summary: {
      ...summary,
      calibration: calibration && {
        ...calibration,
        bins: calibration.bins.filter(({ students }) => students >= minStudents),
      },
    },
  };
}

const ProjectionConnection = createConnectionType(StudentProjection, "StudentProjection");

@Resolver()
export class ProjectionResolver {
  @Policy("explanation:read")
  @Query(() => [ProjectionRun], { description: "The published runs of students' projections." })
  async projectionRuns(
    @Ctx() context: Context,
    @Arg("runId", () => ID, {
      nullable: true,
      description: "This run alone, which staff may name before it is published.",
    })
    runId?: string | null,
  ): Promise<ProjectionRun[]> {
    const runs = await context.scope.listStudentRuns(projection.name, runId ?? null);
    return Promise.all(runs.map((run) => describeRun(context, run)));
  }

  @Policy("explanation:read")
  @Query(() => ProjectionConnection, {
    complexity: PROJECTIONS_COST,
    description:
      "The projections of a unit's students in the latest year, for those who may see the students.",
  })
  async projections(
    @Ctx() context: Context,
    @Args(() => ProjectionArgs) args: ProjectionArgs,
  ): Promise<Page<object>> {
    const { scope, reads, store } = context;
    const { unitKind } = args;
    const run =
      (await scope.listStudentRuns(projection.name, args.runId)).at(0) ?? scope.throwNotFound("run");
    const unitKey = scope.rowPolicy.getUnitKey(unitKind, args.unitId);
    const unitKeys = scope.rowPolicy.selectUnitKeys(unitKind);
    if (Array.isArray(unitKeys) && !unitKeys.includes(unitKey)) scope.throwNotFound(unitKind);

    const schoolIds = scope.rowPolicy.visibleSchoolIds && [...scope.rowPolicy.visibleSchoolIds];
    const selector = { unitKind, unitKey, pseudonymKey: store.keys.pseudonym, schoolIds };
    const found = await readStudentResults<UnitProjections | null>(context, run, selector);
    if (!found) return createPage(args, createListSource([]));
    const { summary, ...settings } = await describeRun(context, run);
    const { unitId, subjects } = found;
    reads.recordStudents({
      datasetId: run.datasetId ?? "",
      unitKind,
      unitId,
      subjects,
      years: [summary.year],
      grade: null,
      schoolIds,
    });
    const students = found.students.map((student) => ({
      ...student,
      outlook: classifyOutlook(student.probability, settings),
      nextLevel: summary.targets
        .find(({ grade }) => grade === student.targetGrade)
        ?.levels.find(({ score }) => score === student.nextLevelScore)?.name,
    }));
    return createPage(args, createListSource(scope.rowPolicy.redactStudents(students)));
  }
}
