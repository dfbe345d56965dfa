import { ChalklineError, parseUnitKind } from "@chalkline/estimation/internal";
import { AUDIT_ACTIONS } from "@chalkline/ledger/internal";
import { Arg, Args, Ctx, FieldResolver, Int, Mutation, Query, Resolver, Root } from "type-graphql";
import type { Context } from "../../core/access/context.ts";
import { findUnit } from "../../core/access/directory.ts";
import { authorize, Policy } from "../../core/access/policy.ts";
import {
  loadCurrentCheckpoint,
  type Proof,
  proveConsistency,
  proveInclusion,
  type SignedHead,
} from "../../core/audit/proofs.ts";
import { createConnectionType, type Page, PageArgs } from "../../platform/graphql/connection.ts";
import { QUERY_COST, SCAN_COST } from "../../platform/graphql/limits.ts";
import { HEAVY_COST, runWithConcurrencyLimit } from "../../platform/subprocess/concurrency-limit.ts";
import { Estimate } from "../estimates/index.ts";
import {
  buildTeacherDisclosureConditions,
  buildUnitDisclosureConditions,
  findStudentDisclosures,
} from "./disclosures.ts";
import { buildLogConditions, paginateEntries, streamEntries, validateLogFilter } from "./search.ts";
import type { EntryCondition } from "./segments.ts";
import {
  AuditEvent,
  AuditEventArgs,
  AuditVerification,
  Checkpoint,
  Disclosure,
  DisclosureArgs,
  MerkleProof,
  toAuditEvent,
  toDisclosure,
} from "./types.ts";
import { type StoreVerification, verifyStore } from "./verify-store.ts";
import { paginateDisclosures } from "./viewings.ts";
import { hasPermission } from "../../core/roles/role-policies.ts";

const AuditEventConnection = createConnectionType(AuditEvent, "AuditEvent");
const DisclosureConnection = createConnectionType(Disclosure, "Disclosure");

const SIZE_ARGUMENT = {
  nullable: true,
  description: "A checkpoint's size. The log's present size unless given.",
};

function buildEventPage(
  { store }: Context,
  conditions: readonly EntryCondition[],
  args: PageArgs,
): Page<AuditEvent> {
  const page = paginateEntries(store, conditions, args);
  return { ...page, nodes: async () => (await page.nodes()).map(toAuditEvent) };
}

@Resolver(() => Estimate)
export class AuditResolver {
  @Policy("log:read")
  @Query(() => AuditEventConnection, { complexity: SCAN_COST, description: "The audit log, newest first." })
  async auditEvents(
    @Ctx() context: Context,
    @Args(() => AuditEventArgs) args: AuditEventArgs,
  ): Promise<Page<AuditEvent>> {
    await validateLogFilter(context.store, args.filter ?? {});
    return buildEventPage(context, await buildLogConditions(context.store, args.filter ?? {}), args);
  }

  @Policy("log:read")
  @Query(() => [String], { description: "Every action that an entry can have." })
  auditActions(): readonly string[] {
    return AUDIT_ACTIONS;
  }

  @Policy("checkpoint:read")
  @Query(() => Checkpoint, { complexity: QUERY_COST, description: "The log's latest signed checkpoint." })
  checkpoint(@Ctx() { store }: Context): Promise<SignedHead> {
    return loadCurrentCheckpoint(store);
  }

  @Policy("log:read")
  @Query(() => MerkleProof, { complexity: QUERY_COST, description: "Proves that an entry is in the log." })
  inclusionProof(
    @Ctx() { store }: Context,
    @Arg("index", () => Int, { description: "The entry's place." }) index: number,
    @Arg("size", () => Int, SIZE_ARGUMENT) size?: number | null,
  ): Promise<Proof> {
    return proveInclusion(store, index, size);
  }

  @Policy("checkpoint:read")
  @Query(() => MerkleProof, {
    complexity: QUERY_COST,
    description: "Proves that the log has only grown since an earlier checkpoint.",
  })
  consistencyProof(
    @Ctx() { store }: Context,
    @Arg("earlierSize", () => Int, { description: "The earlier checkpoint's size." }) earlierSize: number,
    @Arg("size", () => Int, SIZE_ARGUMENT) size?: number | null,
  ): Promise<Proof> {
    return proveConsistency(store, earlierSize, size);
  }

  @Policy("log:verify")
  @Mutation(() => AuditVerification, {
    complexity: HEAVY_COST,
    description: "Checks the log, and every dataset, run and record against it. The check is logged.",
  })
  verifyAudit(
    @Ctx() { store, actor }: Context,
    @Arg("checkpoint", () => String, { nullable: true, description: "A `signedNote` that you kept." })
    checkpoint?: string | null,
  ): Promise<StoreVerification> {
    return runWithConcurrencyLimit(() => verifyStore(store, actor, checkpoint));
  }

  @Policy("disclosure:read")
  @Query(() => DisclosureConnection, {
    complexity: HEAVY_COST,
    description: "Who has been shown one teacher's or one student's data, newest first.",
  })
  async disclosures(
    @Ctx() context: Context,
    @Args(() => DisclosureArgs) args: DisclosureArgs,
  ): Promise<Page<Disclosure>> {
    const { store, viewer } = context;
    if (args.studentId != null && args.teacherId == null) {
      authorize(context, "log:read");
      return paginateDisclosures(await findStudentDisclosures(store, args.studentId), args);
    }
    const { ownTeacherId } = context.scope.rowPolicy;
    const teacherId = args.teacherId ?? ownTeacherId;
    if (teacherId === null || args.studentId != null) {
      throw new ChalklineError("INVALID_INPUT", "Give either `teacherId` or `studentId`.");
    }
    if (!hasPermission(viewer, "log:read") && teacherId !== ownTeacherId)
      context.scope.throwNotFound("teacher");
    // An empty list would read as "nobody has seen it".
    if (teacherId !== ownTeacherId) await findUnit(context, "teacher", teacherId);
    const conditions = await buildTeacherDisclosureConditions(store, teacherId);
    if (!args.grouped) return buildEventPage(context, conditions, args);
    return paginateDisclosures(await Array.fromAsync(streamEntries(store, conditions), toDisclosure), args);
  }

  @Policy("disclosure:read")
  @FieldResolver(() => DisclosureConnection, {
    complexity: SCAN_COST,
    description: "Who has been shown this unit's estimates in this run, newest first.",
  })
  async views(
    @Root() { unitKind, unitId, runId }: Estimate,
    @Ctx() context: Context,
    @Args(() => PageArgs) args: PageArgs,
  ): Promise<Page<Disclosure>> {
    const unit = { [`${parseUnitKind(unitKind)}Id`]: unitId };
    return buildEventPage(
      context,
      await buildUnitDisclosureConditions(context.store, { ...unit, runId }),
      args,
    );
  }
}
