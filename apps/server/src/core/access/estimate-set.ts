import { MIN_GROUP_SIZE } from "@chalkline/reports/suppression";
import type { AccessLogBuffer } from "../audit/access-log-buffer.ts";
import { getOrLoadCached } from "../../platform/cache/query-cache.ts";
import type { Estimate, Prisma } from "../../platform/database/prisma.ts";
import type { Store } from "../../platform/store/store.ts";
import type { RowPolicy } from "./row-policy.ts";
import type { RunSelection } from "./run-selection.ts";
import { type EstimateOrder, loadSortedPositions } from "./sorted-positions.ts";

export interface EstimateTotals {
  readonly count: number;
  readonly students: number;
  readonly meanEstimate: number | null;
  readonly minEstimate: number | null;
  readonly maxEstimate: number | null;
  readonly meanSe: number | null;
  readonly meanReliability: number | null;
}

const DEEP_PAGE_OFFSET = 1000;
/** Other requests wait while a batch is loaded and formatted. */
const BATCH_SIZE = 250;

/**
 * A query over the estimates in one viewer's scope; only `Scope` creates one. It covers only finished
 * runs, whose rows are immutable, so query results are cached.
 */
export class EstimateSet {
  constructor(
    private readonly store: Store,
    private readonly rowPolicy: RowPolicy,
    private readonly reads: AccessLogBuffer,
    private readonly runs: RunSelection["runs"],
    private readonly conditions: readonly Prisma.EstimateWhereInput[],
  ) {}

  private get runIds(): string[] {
    return [...this.runs.keys()];
  }

  where(condition: Prisma.EstimateWhereInput): EstimateSet {
    return new EstimateSet(this.store, this.rowPolicy, this.reads, this.runs, [
      ...this.conditions,
      condition,
    ]);
  }

  count(): Promise<number> {
    return this.runCachedQuery("count", (db, where) => db.count({ where }));
  }

  /** The rows, redacted for the viewer and recorded in the access log. */
  async listRows(order: EstimateOrder = [], skip = 0, take?: number): Promise<Estimate[]> {
    const page = { orderBy: this.buildTotalOrder(order), skip, ...(take !== undefined && { take }) };
    const isDeepPage = skip >= DEEP_PAGE_OFFSET && take !== undefined && this.runs.size === 1;
    const rows = await (isDeepPage
      ? this.loadSlice(order, skip, take)
      : this.runCachedQuery(["rows", page], (db, where) => db.findMany({ where, ...page })));
    this.reads.recordEstimates(rows);
    return rows.map((row) => this.rowPolicy.redactEstimate(row));
  }

  /** The distinct values of `column`, with an amendment as the run that it amends. No read is logged. */
  async listDistinct(column: "runId" | "unitKey"): Promise<string[]> {
    const groups = await this.runCachedQuery(["distinct", column], (db, where) =>
      db.groupBy({ by: [column], where }),
    );
    const values = groups.map((group) => group[column]);
    return column === "runId" ? [...new Set(values.map((id) => this.runs.get(id) ?? id))] : values;
  }

  /** The distinct pairs of unit and schools, with the schools redacted for the viewer. */
  async listUnitSchools(): Promise<Pick<Estimate, "unitKey" | "schoolIds">[]> {
    const groups = await this.runCachedQuery("placements", (db, where) =>
      db.groupBy({ by: ["unitKey", "schoolIds"], where }),
    );
    return groups.map(({ unitKey, schoolIds }) => ({
      unitKey,
      schoolIds: this.rowPolicy.redactSchoolIds(schoolIds),
    }));
  }

  async computeTotals(): Promise<EstimateTotals> {
    const { _count, _sum, _avg, _min, _max } = await this.runCachedQuery("totals", (db, where) =>
      db.aggregate({
        where,
        _count: true,
        _sum: { students: true },
        _avg: { estimate: true, se: true, reliability: true },
        _min: { estimate: true },
        _max: { estimate: true },
      }),
    );
    await this.auditSmallAggregate();
    return {
      count: _count,
      students: _sum.students ?? 0,
      meanEstimate: _avg.estimate,
      minEstimate: _min.estimate,
      maxEstimate: _max.estimate,
      meanSe: _avg.se,
      meanReliability: _avg.reliability,
    };
  }

  async countByLevel(): Promise<Map<string | null, number>> {
    const groups = await this.runCachedQuery("levels", (db, where) =>
      db.groupBy({ by: ["level"], where, _count: true }),
    );
    await this.auditSmallAggregate();
    return new Map(groups.map(({ level, _count }) => [level, _count]));
  }

  /** An aggregate over fewer than `MIN_GROUP_SIZE` units nearly discloses each, so it is logged as a read of each. */
  async auditSmallAggregate(): Promise<void> {
    const units = await this.runCachedQuery("few units", (db, where) =>
      db.groupBy({ by: ["unitKind", "unitId"], where, orderBy: { unitId: "asc" }, take: MIN_GROUP_SIZE }),
    );
    if (units.length >= MIN_GROUP_SIZE) return;
    for (const { unitKind, unitId } of units) this.reads.recordUnit(unitKind, unitId);
  }

  /** Records a read of every row, for a caller that streams them. */
  async recordReads(): Promise<void> {
    const subjects = await this.runCachedQuery("subjects", (db, where) =>
      db.groupBy({ by: ["runId", "unitKind", "unitId"], where }),
    );
    this.reads.recordEstimates(subjects);
  }

  /** Streams the rows for an export. The caller logs the read, since streaming starts after the log commits. */
  async *streamBatches(): AsyncGenerator<Estimate[]> {
    for (const entry of this.runs) {
      const run = new EstimateSet(this.store, this.rowPolicy, this.reads, new Map([entry]), this.conditions);
      const { length } = await run.loadPositions([]);
      for (let start = 0; start < length; start += BATCH_SIZE) {
        yield (await run.loadSlice([], start, BATCH_SIZE)).map((row) => this.rowPolicy.redactEstimate(row));
      }
    }
  }

  /** One page of a single run's rows, selected through the cached sort order. */
  private async loadSlice(order: EstimateOrder, skip: number, take: number): Promise<Estimate[]> {
    const positions = [...(await this.loadPositions(order)).subarray(skip, skip + take)];
    // The database writes JSON far faster than Prisma reads rows.
    const [{ json }] = await this.store.db.$queryRaw<{ json: string | null }[]>`
      SELECT json_agg(e ORDER BY ordinal)::text AS json
      FROM unnest(${positions}::int[]) WITH ORDINALITY AS requested (position, ordinal)
      JOIN "Estimate" e ON e."runId" = ${this.runIds.at(0) ?? ""} AND e.position = requested.position`;
    return JSON.parse(json ?? "[]") as Estimate[];
  }

  /** The positions of a single run's rows, in `order`. */
  private loadPositions(order: EstimateOrder): Promise<Int32Array> {
    const orderBy = this.buildTotalOrder(order);
    return this.runCachedQuery(["positions", orderBy], async (_db, where) =>
      loadSortedPositions(this.store, this.runIds[0], where, orderBy, await this.count()),
    );
  }

  /** Appends tie-breakers. `position` follows the real ids, so it must not order pseudonymised rows. */
  private buildTotalOrder(order: EstimateOrder): EstimateOrder {
    const tieBreakers: EstimateOrder = this.rowPolicy.seesTeacherNames
      ? [{ position: "asc" }]
      : [{ rated: "desc" }, { span: "desc" }, { year: "asc" }, { grade: "asc" }, { unitKey: "asc" }];
    return [...order, { runId: "asc" }, ...tieBreakers];
  }

  private runCachedQuery<Result extends object | number>(
    cacheKey: unknown,
    execute: (db: Prisma.EstimateDelegate, where: Prisma.EstimateWhereInput) => Promise<Result>,
  ): Promise<Result> {
    const where = { runId: { in: this.runIds }, AND: [...this.conditions] };
    return getOrLoadCached(this.store, ["estimates", cacheKey, where], () =>
      execute(this.store.db.estimate, where),
    );
  }
}
