/** The count, range, mean and spread of scores added one at a time (Welford's updates). */
export class ScoreSummary {
  count = 0;
  mean = 0;
  lowest = Infinity;
  highest = -Infinity;
  private squares = 0;

  add(score: number): void {
    const delta = score - this.mean;
    this.mean += delta / ++this.count;
    this.squares += delta * (score - this.mean);
    if (score < this.lowest) this.lowest = score;
    if (score > this.highest) this.highest = score;
  }

  /** NaN for fewer than two scores. */
  get standardDeviation(): number {
    return this.count > 1 ? Math.sqrt(this.squares / (this.count - 1)) : NaN;
  }
}

/** One number for each year, subject and grade, in that order. */
export function encodeTestKey(year: number, subject: number, grade: number): number {
  return (year << 16) | (subject << 8) | (grade + 1);
}
