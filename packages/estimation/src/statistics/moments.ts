export function sum(values: ArrayLike<number>): number {
  let total = 0;
  for (let i = 0; i < values.length; i++) total += values[i];
  return total;
}

export function computeMean(values: ArrayLike<number>): number {
  return sum(values) / values.length;
}

/** Divides by n − 1. */
export function computeCovariance(x: ArrayLike<number>, y: ArrayLike<number>): number {
  const meanX = computeMean(x);
  const meanY = computeMean(y);
  let products = 0;
  for (let i = 0; i < x.length; i++) products += (x[i] - meanX) * (y[i] - meanY);
  return products / (x.length - 1);
}

export function computeVariance(values: ArrayLike<number>): number {
  return computeCovariance(values, values);
}

export function computeCorrelation(x: ArrayLike<number>, y: ArrayLike<number>): number {
  return computeCovariance(x, y) / Math.sqrt(computeVariance(x) * computeVariance(y));
}

export function computeWeightedMean(values: ArrayLike<number>, weights: ArrayLike<number>): number {
  let total = 0;
  for (let i = 0; i < values.length; i++) total += weights[i] * values[i];
  return total / sum(weights);
}

export function sumBy<Item>(items: readonly Item[], getValue: (item: Item, index: number) => number): number {
  let total = 0;
  for (let i = 0; i < items.length; i++) total += getValue(items[i], i);
  return total;
}

/** Null in place of the NaN or infinity of a statistic that the data does not define. */
export function toFiniteOrNull(value: number): number | null {
  return Number.isFinite(value) ? value : null;
}
