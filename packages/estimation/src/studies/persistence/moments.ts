import { computeMean, type Random } from "../../statistics/index.ts";
import { isKnown, type History } from "../common/ratings.ts";

/** Units are resampled in at most this many blocks, so the bootstrap's cost is independent of the unit count. */
const MAX_BLOCKS = 400;

/** The sums that are kept for each lag. Only lag 0 has sampling errors. */
const [PAIRS, X, Y, XX, YY, XY, ERRORS, ERROR_VARIANCE, SUMS] = [0, 1, 2, 3, 4, 5, 6, 7, 8];

export interface LagMoment {
  readonly lag: number;
  readonly pairs: number;
  readonly covariance: number;
  readonly correlation: number;
}

export interface Moments {
  /** Lag 0, then each lag that has enough pairs. */
  readonly lags: readonly LagMoment[];
  /** The mean sampling variance, or NaN if the ratings have no standard errors. */
  readonly error: number;
}

/** The autocovariances of units' annual results about each year's mean, for the data and for resamples of it. */
export class Autocovariances {
  readonly observed: Moments;
  private readonly blocks: Float64Array[];
  private readonly lags: number[];

  constructor(histories: readonly History[], minPairs: number) {
    const years = Map.groupBy(histories.flat(), ({ year }) => year);
    const centres = new Map(
      Array.from(years, ([year, rows]) => [year, computeMean(rows.map(({ value }) => value))]),
    );
    const span = Math.max(...years.keys()) - Math.min(...years.keys()) + 1;
    this.blocks = histories.slice(0, MAX_BLOCKS).map(() => new Float64Array(span * SUMS));
    histories.forEach((history, unit) => addUnit(this.blocks[unit % MAX_BLOCKS], history, centres));
    const totals = this.sumBlocks(this.blocks);
    this.lags = Array.from({ length: span }, (_, lag) => lag).filter(
      (lag) => lag === 0 || totals[lag * SUMS + PAIRS] >= minPairs,
    );
    this.observed = this.computeMoments(totals);
  }

  resample(random: Random): Moments {
    return this.computeMoments(
      this.sumBlocks(this.blocks.map(() => this.blocks[random.drawInteger(this.blocks.length)])),
    );
  }

  private sumBlocks(blocks: readonly Float64Array[]): Float64Array {
    const totals = new Float64Array(blocks[0].length);
    for (const block of blocks) for (let i = 0; i < totals.length; i++) totals[i] += block[i];
    return totals;
  }

  private computeMoments(totals: Float64Array): Moments {
    const lags = this.lags.map((lag) => {
      const sums = totals.subarray(lag * SUMS);
      const computeCovariance = (product: number, a: number, b: number): number =>
        (sums[product] - (sums[a] * sums[b]) / sums[PAIRS]) / (sums[PAIRS] - 1);
      const covariance = computeCovariance(XY, X, Y);
      return {
        lag,
        pairs: sums[PAIRS],
        covariance,
        correlation: covariance / Math.sqrt(computeCovariance(XX, X, X) * computeCovariance(YY, Y, Y)),
      };
    });
    return {
      lags: lags.filter(({ correlation }) => Number.isFinite(correlation)),
      error: totals[ERROR_VARIANCE] / totals[ERRORS],
    };
  }
}

function addUnit(block: Float64Array, history: History, centres: ReadonlyMap<number, number>): void {
  const values = history.map(({ year, value }) => value - (centres.get(year) ?? 0));
  history.forEach(({ year, se }, later) => {
    if (isKnown(se)) {
      block[ERRORS]++;
      block[ERROR_VARIANCE] += se ** 2;
    }
    for (let earlier = 0; earlier <= later; earlier++) {
      const index = (year - history[earlier].year) * SUMS;
      const x = values[earlier];
      const y = values[later];
      block[index + PAIRS]++;
      block[index + X] += x;
      block[index + Y] += y;
      block[index + XX] += x * x;
      block[index + YY] += y * y;
      block[index + XY] += x * y;
    }
  });
}
