import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus";

const UINT32_RANGE = 2 ** 32;

/** A seeded stream of random numbers: the package's only source of randomness. */
export class Random {
  private readonly generator: ReturnType<typeof xoroshiro128plus>;
  private cachedNormal = NaN;

  constructor(seed: number) {
    this.generator = xoroshiro128plus(seed);
    // Neighbouring seeds start with similar states; a jump separates them.
    this.generator.jump();
  }

  /** Strictly between 0 and 1. */
  drawUniform(): number {
    return ((this.generator.next() >>> 0) + 0.5) / UINT32_RANGE;
  }

  /** From 0 to `count` − 1. */
  drawInteger(count: number): number {
    return Math.floor(this.drawUniform() * count);
  }

  drawBoolean(probability: number): boolean {
    return this.drawUniform() < probability;
  }

  /** Mean 0, by Marsaglia's polar method. */
  drawNormal(standardDeviation = 1): number {
    const cached = this.cachedNormal;
    if (!Number.isNaN(cached)) {
      this.cachedNormal = NaN;
      return cached * standardDeviation;
    }
    for (;;) {
      const x = 2 * this.drawUniform() - 1;
      const y = 2 * this.drawUniform() - 1;
      const radiusSquared = x * x + y * y;
      if (radiusSquared >= 1) continue;
      const scale = Math.sqrt((-2 * Math.log(radiusSquared)) / radiusSquared);
      this.cachedNormal = y * scale;
      return x * scale * standardDeviation;
    }
  }

  shuffle<Item>(items: { [index: number]: Item; readonly length: number }): void {
    for (let last = items.length - 1; last > 0; last--) {
      const other = this.drawInteger(last + 1);
      const moved = items[last];
      items[last] = items[other];
      items[other] = moved;
    }
  }
}
