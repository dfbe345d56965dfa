import { ChalklineError, parseUnitKind, UNIT_KIND_DEFINITIONS } from "@chalkline/estimation/internal";
import type { AccessLogBuffer } from "../audit/access-log-buffer.ts";
import { parseEstimateId } from "./estimate-id.ts";
import type { PageSource } from "../../platform/graphql/connection.ts";
import { getOrLoadCached } from "../../platform/cache/query-cache.ts";
import type { Viewer } from "../identity/viewer.ts";
import type { Dataset, Estimate, Prisma, Run, SchoolGrowth } from "../../platform/database/prisma.ts";
import type { Store } from "../../platform/store/store.ts";
import { EstimateSet } from "./estimate-set.ts";
import { findRecordRunId, isCurrent, type PublishedRun } from "./published-runs.ts";
import {
  type RunSelection,
  selectPublishedRows,
  selectRecordRows,
  selectWholeRuns,
} from "./run-selection.ts";
import { RowPolicy } from "./row-policy.ts";
import { buildSchoolFilter } from "./unit-scope.ts";
import { hasPermission } from "../roles/role-policies.ts";

const NEWEST_FIRST = [{ createdAt: "desc" }, { id: "asc" }] as const;

/** A request's only access path to datasets, runs and estimates. Each row returned is recorded in the access log. */
export class Scope {
  readonly rowPolicy: RowPolicy;
  private publishedRuns: Promise<PublishedRun[]> | undefined;

  constructor(
    private readonly store: Store,
    private readonly viewer: Viewer,
    private readonly reads: AccessLogBuffer,
    private readonly loadPublishedRuns: () => Promise<PublishedRun[]>,
  ) {
    this.rowPolicy = new RowPolicy(viewer, store.keys.pseudonym);
  }

  /** Logs a denial and throws the same error for a missing resource as for one that is out of scope. */
  throwNotFound(resourceName: string): never {
    this.reads.recordDenial(`${resourceName}:read`);
    throw new ChalklineError("NOT_FOUND", `There is no such ${resourceName}, or you may not see it.`);
  }

  listDatasets(condition: Prisma.DatasetWhereInput): PageSource<Dataset> {
    const where = hasPermission(this.viewer, "dataset:read") ? condition : { id: { in: [] } };
    return {
      countRows: () => this.store.db.dataset.count({ where }),
      loadRows: async (skip, take) => {
        const datasets = await this.store.db.dataset.findMany({
          where,
          orderBy: [...NEWEST_FIRST],
          skip,
          take,
        });
        for (const { id } of datasets) this.reads.recordDataset(id);
        return datasets;
      },
    };
  }

  async getDataset(id: string): Promise<Dataset> {
    const [dataset] = await this.listDatasets({ id }).loadRows(0, 1);
    return dataset ?? this.throwNotFound("dataset");
  }

  /** A restricted role's list holds only the currently published runs that have an estimate in scope. */
  async listRuns(condition: Prisma.RunWhereInput): Promise<PageSource<Run>> {
    const scopeFilter = this.rowPolicy.isRestricted
      ? { id: { in: await (await this.selectEstimates()).listDistinct("runId") } }
      : {};
    const where = { AND: [scopeFilter, condition] };
    return {
      countRows: () => this.store.db.run.count({ where }),
      loadRows: async (skip, take) => {
        const runs = await this.store.db.run.findMany({ where, orderBy: [...NEWEST_FIRST], skip, take });
        for (const { id } of runs) this.reads.recordRun(id);
        return runs;
      },
    };
  }

  /** A superseded run can still be opened by its id, so that an old estimate can say what replaced it. */
  async getRun(id: string): Promise<Run> {
    if (this.rowPolicy.isRestricted && !(await this.hasEstimates(id))) this.throwNotFound("run");
    const run = await getOrLoadCached(
      this.store,
      ["run", id],
      async () => (await this.store.db.run.findUnique({ where: { id } })) ?? this.throwNotFound("run"),
    );
    this.reads.recordRun(id);
    return run;
  }

  /** The runs that have been published, as the request's view has them. Memoised per request only. */
  listPublishedRuns(): Promise<PublishedRun[]> {
    return (this.publishedRuns ??= this.loadPublishedRuns());
  }

  async listCurrentRunIds(): Promise<string[]> {
    return (await this.listPublishedRuns()).filter(isCurrent).map(({ runId }) => runId);
  }

  /** The releases that have a published or superseded estimate in scope. */
  async listReleaseIds(): Promise<string[]> {
    const runs = (await this.listPublishedRuns()).filter(
      (run) => run.releaseId !== null && run.amendsRunId === null,
    );
    const visibleIds = await (
      await this.selectEstimates(runs.map(({ runId }) => runId))
    ).listDistinct("runId");
    return runs.flatMap(({ runId, releaseId }) => (visibleIds.includes(runId) && releaseId) || []);
  }

  /** The withdrawn runs that had an estimate in scope. Their estimates stay hidden. */
  async listWithdrawnRuns(): Promise<PublishedRun[]> {
    const runs = (await this.listPublishedRuns()).filter(({ state }) => state === "withdrawn");
    const affected = await Promise.all(runs.map((run) => this.createSet(selectPublishedRows(run)).count()));
    return runs.filter((_, index) => affected[index] > 0);
  }

  /**
   * The currently published runs of model `name`, whose results are for single students, or only run `id`. An
   * unrestricted role may name any finished run. The caller limits the students to those in scope.
   */
  async listStudentRuns(name: string, id: string | null): Promise<Run[]> {
    const ids = await (this.rowPolicy.isRestricted || id === null
      ? this.listCurrentRunIds()
      : this.filterReadableRunIds([id]));
    const where = { name, id: { in: ids.filter((candidate) => candidate === (id ?? candidate)) } };
    const runs = await this.store.db.run.findMany({ where, orderBy: [{ subject: "asc" }, ...NEWEST_FIRST] });
    for (const run of runs) this.reads.recordRun(run.id);
    return runs;
  }

  /**
   * The results of record in scope: the estimates of `runIds`, with amended units' taken from their
   * amendments. Null selects all currently published runs.
   */
  async selectEstimates(runIds: string | readonly string[] | null = null): Promise<EstimateSet> {
    const published = await this.listPublishedRuns();
    const ids =
      runIds === null ? await this.listCurrentRunIds() : await this.filterReadableRunIds([runIds].flat());
    const isAmendment = (id: string): boolean =>
      published.some((run) => run.runId === id && run.amendsRunId !== null);
    if (typeof runIds === "string" && isAmendment(runIds)) return this.selectRunEstimates(runIds);
    return this.createSet(
      selectRecordRows(
        published,
        ids.filter((id) => !isAmendment(id)),
      ),
    );
  }

  /** The estimates in scope that run `runId` itself computed, whether or not an amendment has replaced them. */
  async selectRunEstimates(runId: string): Promise<EstimateSet> {
    const ids = await this.filterReadableRunIds([runId]);
    const published = (await this.listPublishedRuns()).find((run) => ids.includes(run.runId));
    return this.createSet(
      this.rowPolicy.isRestricted && published ? selectPublishedRows(published) : selectWholeRuns(ids),
    );
  }

  /** What a run's own listing holds: the results of record for a restricted role, and else what it computed. */
  selectListedEstimates(runId: string): Promise<EstimateSet> {
    return this.rowPolicy.isRestricted ? this.selectEstimates(runId) : this.selectRunEstimates(runId);
  }

  /** Throws for a school that is out of scope, since even an empty result would disclose who works there. */
  async selectSchoolEstimates(schoolId: string, runId: string | null = null): Promise<EstimateSet> {
    if (!this.rowPolicy.isSchoolVisible(schoolId)) this.throwNotFound("school");
    return (await this.selectEstimates(runId)).where(buildSchoolFilter([schoolId]));
  }

  async getEstimate(id: string): Promise<Estimate> {
    const key = parseEstimateId(id) ?? this.throwNotFound("estimate");
    const [estimate] = await (await this.selectRunEstimates(key.runId)).where(key).listRows();
    return estimate ?? this.throwNotFound("estimate");
  }

  /** The out-of-scope estimates of `unitKeys` in a run that is in scope. Never return them to the client. */
  async findOutOfScopeEstimates(runId: string, unitKeys: string[]): Promise<Estimate[]> {
    if (!this.rowPolicy.isRestricted) return [];
    const where = { runId, unitKey: { in: unitKeys }, rated: true, NOT: this.rowPolicy.estimateFilter };
    return getOrLoadCached(this.store, ["out of scope", where], () =>
      this.store.db.estimate.findMany({ where }),
    );
  }

  /** The ids and names of the other units with students at the schools of `estimate`, which is in scope, in its last year. */
  async listOtherUnits({
    runId,
    unitKey,
    unitKind,
    schoolIds,
    lastYear,
  }: Estimate): Promise<Pick<Estimate, "unitId" | "unitName">[]> {
    if (
      UNIT_KIND_DEFINITIONS[parseUnitKind(unitKind)].linkSource !== "roster" ||
      this.rowPolicy.isPseudonymised(unitKind)
    )
      return [];
    return this.store.db.estimate.findMany({
      where: { runId, lastYear, unitKey: { not: unitKey }, schoolIds: { hasSome: schoolIds } },
      select: { unitId: true, unitName: true },
      distinct: "unitId",
      orderBy: [{ unitName: "asc" }, { unitId: "asc" }],
    });
  }

  /** A school's stored growth by student group, or null. The caller applies `suppressesSmallGroups`. */
  async findSchoolGrowth(schoolId: string, runId: string): Promise<SchoolGrowth | null> {
    const { rowPolicy, store } = this;
    if (!rowPolicy.coversSchool(schoolId)) this.throwNotFound("school");
    await this.getRun(runId);
    // A superseded run differs from its successor by a student or two, whose scores the difference would disclose.
    if (rowPolicy.suppressesSmallGroups && !(await this.listCurrentRunIds()).includes(runId)) return null;
    this.reads.recordUnit("school", schoolId);
    const schoolKey = rowPolicy.getUnitKey("school", schoolId);
    const key = { runId: findRecordRunId(await this.listPublishedRuns(), runId, schoolKey), schoolId };
    return getOrLoadCached(store, ["school growth", key], () =>
      store.db.schoolGrowth.findUnique({ where: { runId_schoolId: key } }),
    );
  }

  private createSet({ runs, filter }: RunSelection): EstimateSet {
    return new EstimateSet(this.store, this.rowPolicy, this.reads, runs, [
      this.rowPolicy.estimateFilter,
      filter,
    ]);
  }

  /** An amendment can give a unit its first estimate in a run, or take away its only one. */
  private async hasEstimates(runId: string): Promise<boolean> {
    if ((await (await this.selectEstimates(runId)).listDistinct("runId")).length > 0) return true;
    return (await (await this.selectRunEstimates(runId)).listDistinct("runId")).length > 0;
  }

  /** Keeps the runs that are published or superseded and, for an unrestricted role, all that have finished. */
  private async filterReadableRunIds(runIds: readonly string[]): Promise<string[]> {
    if (!this.rowPolicy.isRestricted) {
      const results = await Promise.all(runIds.map((runId) => this.loadFinishedRunId(runId)));
      return results.flatMap((result) => result?.runId ?? []);
    }
    const published = await this.listPublishedRuns();
    return runIds.filter((id) => published.some(({ runId, state }) => runId === id && state !== "withdrawn"));
  }

  private loadFinishedRunId(runId: string): Promise<{ runId: string } | null> {
    return getOrLoadCached(this.store, ["finished", runId], () =>
      this.store.db.runResult.findUnique({ where: { runId }, select: { runId: true } }),
    );
  }
}
