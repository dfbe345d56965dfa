/** An annual estimate as a persistent effect, plus a first-order autoregressive one, plus sampling error. */
export interface Components {
  readonly persistent: number;
  readonly transient: number;
  /** The share of the transient effect that remains a year later. */
  readonly carry: number;
  readonly error: number;
}

/** `carry` to the power `lag`, by multiplication: `**` differs in the last bit between Node versions, as would a digest. */
export function computeDecay(carry: number, lag: number): number {
  let share = 1;
  for (let year = 0; year < lag; year++) share *= carry;
  return share;
}

/** The covariance of true effects `lag` years apart. */
export function computeTrueCovariance({ persistent, transient, carry }: Components, lag: number): number {
  return persistent + transient * computeDecay(carry, lag);
}

/** The variance of the mean true effect over `window` successive years. */
function computeSignalVariance(components: Components, window: number): number {
  let total = 0;
  for (let s = 0; s < window; s++)
    for (let t = 0; t < window; t++) total += computeTrueCovariance(components, Math.abs(s - t));
  return total / window ** 2;
}

/** The variance of the mean of `window` successive estimates. */
export function computeWindowVariance(components: Components, window: number): number {
  return computeSignalVariance(components, window) + components.error / window;
}

/** The covariance of a `window`-year mean with the effect `lag` years after its last year. */
export function computeLaterCovariance(components: Components, window: number, lag: number): number {
  let total = 0;
  for (let back = 0; back < window; back++) total += computeTrueCovariance(components, lag + back);
  return total / window;
}

export function computeTotalReliability(components: Components, window: number): number {
  return computeSignalVariance(components, window) / computeWindowVariance(components, window);
}

export function computePersistentReliability(components: Components, window: number): number {
  return components.persistent / computeWindowVariance(components, window);
}
