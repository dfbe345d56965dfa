import { Arg, Args, Ctx, FieldResolver, Int, Resolver, Root } from "type-graphql";
import { type Context, createRequestLoader } from "../../core/access/context.ts";
import { loadSchool } from "../../core/access/directory.ts";
import { Policy } from "../../core/access/policy.ts";
import type { Dataset as DatasetRow, RosterEvent } from "../../platform/database/prisma.ts";
import { readEncryptedJson } from "../../platform/files/encrypted-json.ts";
import { createConnectionType, createPage, type Page, PageArgs } from "../../platform/graphql/connection.ts";
import { registerEnum } from "../../platform/graphql/enums.ts";
import { QUERY_COST, SCAN_COST } from "../../platform/graphql/limits.ts";
import { createListSource } from "../../platform/graphql/list-source.ts";
import { Dataset } from "../datasets/index.ts";
import type { ChangesFile } from "./files.ts";
import { findApproval, findSubmission, loadSchoolRows, type SchoolRow } from "./school-roster.ts";
import { listVisibleStudents } from "./student-view.ts";
import { RosterChange, RosterSchool, RosterStudent, RosterTeacher, RosterWindow } from "./types.ts";
import {
  findClosingEvent,
  loadApprovals,
  loadWindowState,
  WINDOW_STATES,
  type WindowRow,
  type WindowState,
} from "./window.ts";

const RosterWindowState = registerEnum(
  "RosterWindowState",
  WINDOW_STATES,
  "`DESTROYED` is a window whose dataset's student rows were destroyed before it closed.",
);
const RosterSchoolConnection = createConnectionType(RosterSchool, "RosterSchool");
const RosterChangeConnection = createConnectionType(RosterChange, "RosterChange");

/** Has no scope check. Pass only the `teacherIds` of a school in scope. */
const loadTeacherName = createRequestLoader<string | null>(async ({ store }, ids) => {
  const teachers = await store.db.unit.findMany({ where: { kind: "teacher", unitId: { in: ids } } });
  return teachers.map(({ unitId, name }) => [unitId, name]);
});

/** The closing event, if it made a dataset version. */
async function findVersionEvent({ store }: Context, { id }: WindowRow): Promise<RosterEvent | null> {
  const event = await findClosingEvent(store.db, id);
  return event?.file ? event : null;
}

async function loadChanges(context: Context, window: WindowRow): Promise<RosterChange[]> {
  const { store, scope, reads } = context;
  const event = await findVersionEvent(context, window);
  if (!event?.file) return [];
  const { id, keyId } = await scope.getDataset(event.datasetId);
  if (!(await store.columns.hasKey(keyId))) return [];
  reads.recordWholeDataset(id);
  const { changes } = await readEncryptedJson<ChangesFile>(store.columns, keyId, event.file);
  return changes.map((change) => ({ ...change, changedAt: new Date(change.changedAt) }));
}

@Resolver(() => RosterWindow)
export class RosterWindowFields {
  @FieldResolver(() => RosterWindowState, {
    complexity: QUERY_COST,
    description: "Only an open window takes edits.",
  })
  state(@Root() window: WindowRow, @Ctx() { store }: Context): Promise<WindowState> {
    return loadWindowState(store.db, window);
  }

  @FieldResolver(() => Int, { description: "How many schools are in scope." })
  schoolCount(@Root() { schools }: WindowRow): number {
    return schools.length;
  }

  @FieldResolver(() => Int, { complexity: QUERY_COST, description: "How many of those are approved." })
  async approvedSchoolCount(@Root() { id, schools }: WindowRow, @Ctx() { store }: Context): Promise<number> {
    const approvals = await loadApprovals(store.db, id);
    return schools.filter(({ schoolId }) => approvals.has(schoolId)).length;
  }

  @FieldResolver(() => RosterSchoolConnection, { description: "The schools in scope, by id." })
  async schools(
    @Root() window: WindowRow,
    @Ctx() { store }: Context,
    @Args(() => PageArgs) args: PageArgs,
    @Arg("outstanding", () => Boolean, { nullable: true, description: "Only those that are not approved." })
    outstanding?: boolean | null,
  ): Promise<Page<SchoolRow>> {
    const approvals = outstanding ? await loadApprovals(store.db, window.id) : null;
    const schools = window.schools.filter(({ schoolId }) => !approvals?.has(schoolId));
    return createPage(args, {
      countRows: () => Promise.resolve(schools.length),
      loadRows: (skip, take) => loadSchoolRows(store.db, window, schools.slice(skip, skip + take)),
    });
  }

  @Policy("roster:manage")
  @FieldResolver(() => Dataset, {
    nullable: true,
    complexity: QUERY_COST,
    description: "The version that it was opened on.",
  })
  dataset(@Root() { datasetId }: WindowRow, @Ctx() { scope }: Context): Promise<DatasetRow> {
    return scope.getDataset(datasetId);
  }

  @Policy("roster:manage")
  @FieldResolver(() => Dataset, {
    nullable: true,
    complexity: QUERY_COST,
    description: "The version that closing made. Null if no link changed.",
  })
  async newDataset(@Root() window: WindowRow, @Ctx() context: Context): Promise<DatasetRow | null> {
    const event = await findVersionEvent(context, window);
    return event && context.scope.getDataset(event.datasetId);
  }

  @Policy("roster:manage")
  @FieldResolver(() => RosterChangeConnection, {
    description: "The links that closing changed, and who changed each.",
  })
  async changes(
    @Root() window: WindowRow,
    @Ctx() context: Context,
    @Args(() => PageArgs) args: PageArgs,
  ): Promise<Page<RosterChange>> {
    return createPage(args, createListSource(await loadChanges(context, window)));
  }
}

@Resolver(() => RosterSchool)
export class RosterSchoolFields {
  @FieldResolver(() => String, { nullable: true, description: "The school's name." })
  async name(@Root() { schoolId }: SchoolRow, @Ctx() context: Context): Promise<string | null> {
    return (await loadSchool(context, schoolId))?.name ?? null;
  }

  @FieldResolver(() => Date, {
    nullable: true,
    description: "When it was approved. Null while it is outstanding.",
  })
  approvedAt(@Root() school: SchoolRow): Date | null {
    return findApproval(school)?.time ?? null;
  }

  @FieldResolver(() => [RosterTeacher], { description: "Its teachers in scope." })
  teachers(@Root() school: SchoolRow, @Ctx() context: Context): Promise<RosterTeacher[]> {
    return Promise.all(
      school.teacherIds.map(async (teacherId) => ({
        teacherId,
        name: await loadTeacherName(context, teacherId),
        submittedAt: findSubmission(school, teacherId)?.time ?? null,
      })),
    );
  }

  @Policy("roster:edit")
  @FieldResolver(() => [RosterStudent], {
    complexity: SCAN_COST,
    description: "A teacher's own students, or all of the school's for its principal and admins.",
  })
  students(@Root() school: SchoolRow, @Ctx() context: Context): Promise<RosterStudent[]> {
    return listVisibleStudents(context, school);
  }
}
