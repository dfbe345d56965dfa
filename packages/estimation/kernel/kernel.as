// The dense kernels, in AssemblyScript. Offsets and strides count doubles from the start of memory.
// Products and sums are never fused or reordered, so every machine gives the same bits.

const TILE: usize = 4;
const DEPTH: usize = 128;
const SPAN: usize = 256;
const PACKED_A: usize = 0;
const PACKED_B: usize = DEPTH * SPAN;
const EDGE: usize = 2 * DEPTH * SPAN;

/** Doubles at the start of memory that the kernels use as scratch space. */
export function getReservedSize(): usize {
  return EDGE + TILE * TILE;
}

@inline function get(at: usize): f64 {
  return load<f64>(at << 3);
}

@inline function addTo(at: usize, value: f64): void {
  store<f64>(at << 3, get(at) + value);
}

@inline function addFourTo(at: usize, scale: v128, low: v128, high: v128): void {
  const address = at << 3;
  v128.store(address, f64x2.add(v128.load(address), f64x2.mul(scale, low)));
  v128.store(address, f64x2.add(v128.load(address, 16), f64x2.mul(scale, high)), 16);
}

/** y ← α·x + β·y */
export function combine(length: usize, alpha: f64, x: usize, beta: f64, y: usize): void {
  const alphas = f64x2.splat(alpha);
  const betas = f64x2.splat(beta);
  let from = x << 3;
  let to = y << 3;
  for (const end = to + ((length & ~1) << 3); to < end; from += 16, to += 16) {
    v128.store(to, f64x2.add(f64x2.mul(alphas, v128.load(from)), f64x2.mul(betas, v128.load(to))));
  }
  if (length & 1) store<f64>(to, alpha * load<f64>(from) + beta * load<f64>(to));
}

/** Copies `count` lines into strips of four, padded with zeros, so that a tile reads its operands in order. */
function pack(packed: usize, source: usize, count: usize, step: usize, depth: usize, depthStep: usize): void {
  const next = step << 3;
  let to = packed << 3;
  for (let first: usize = 0; first < count; first += TILE) {
    const left = count - first;
    let from = (source + first * step) << 3;
    if (step == 1 && left >= TILE) {
      for (const end = to + (depth << 5); to < end; from += depthStep << 3, to += TILE << 3) {
        v128.store(to, v128.load(from));
        v128.store(to, v128.load(from, 16), 16);
      }
      continue;
    }
    for (let k: usize = 0; k < depth; k++, from += depthStep << 3, to += TILE << 3) {
      store<f64>(to, load<f64>(from));
      store<f64>(to, left > 1 ? load<f64>(from + next) : 0, 8);
      store<f64>(to, left > 2 ? load<f64>(from + 2 * next) : 0, 16);
      store<f64>(to, left > 3 ? load<f64>(from + 3 * next) : 0, 24);
    }
  }
}

/** Adds α times the product of two packed strips to a 4 × 4 tile, which stays in registers meanwhile. */
function addTile(depth: usize, alpha: f64, stripA: usize, stripB: usize, c: usize, cStep: usize): void {
  const zero = f64x2.splat(0);
  let low0 = zero, low1 = zero, low2 = zero, low3 = zero;
  let high0 = zero, high1 = zero, high2 = zero, high3 = zero;
  let a = stripA << 3;
  let b = stripB << 3;
  const end = a + (depth << 5);
  do {
    const low = v128.load(b);
    const high = v128.load(b, 16);
    let factor = v128.load64_splat(a);
    low0 = f64x2.add(low0, f64x2.mul(factor, low));
    high0 = f64x2.add(high0, f64x2.mul(factor, high));
    factor = v128.load64_splat(a, 8);
    low1 = f64x2.add(low1, f64x2.mul(factor, low));
    high1 = f64x2.add(high1, f64x2.mul(factor, high));
    factor = v128.load64_splat(a, 16);
    low2 = f64x2.add(low2, f64x2.mul(factor, low));
    high2 = f64x2.add(high2, f64x2.mul(factor, high));
    factor = v128.load64_splat(a, 24);
    low3 = f64x2.add(low3, f64x2.mul(factor, low));
    high3 = f64x2.add(high3, f64x2.mul(factor, high));
    a += 32;
    b += 32;
  } while (a < end);
  const scale = f64x2.splat(alpha);
  addFourTo(c, scale, low0, high0);
  addFourTo(c + cStep, scale, low1, high1);
  addFourTo(c + 2 * cStep, scale, low2, high2);
  addFourTo(c + 3 * cStep, scale, low3, high3);
}

function addPacked(
  rows: usize, columns: usize, depth: usize, alpha: f64, a: usize, c: usize, cStep: usize, onDiagonal: bool,
): void {
  for (let i: usize = 0; i < rows; i += TILE) {
    for (let j: usize = onDiagonal ? i : 0; j < columns; j += TILE) {
      const tile = c + i * cStep + j;
      const whole = i + TILE <= rows && j + TILE <= columns;
      if (!whole) memory.fill(EDGE << 3, 0, (TILE * TILE) << 3);
      addTile(depth, alpha, a + i * depth, PACKED_B + j * depth, whole ? tile : EDGE, whole ? cStep : TILE);
      if (whole) continue;
      for (let row: usize = 0; row < min(TILE, rows - i); row++) {
        for (let column: usize = 0; column < min(TILE, columns - j); column++) {
          addTo(tile + row * cStep + column, get(EDGE + row * TILE + column));
        }
      }
    }
  }
}

/** C ← C + α·A·B. With `upper`, entries below the diagonal of C are undefined, which halves the work. */
export function multiplyAdd(
  rows: usize, columns: usize, depth: usize, alpha: f64,
  a: usize, aRowStep: usize, aDepthStep: usize,
  b: usize, bColumnStep: usize, bDepthStep: usize,
  c: usize, cStep: usize, upper: bool,
): void {
  const transposes = a == b && aRowStep == bColumnStep && aDepthStep == bDepthStep && rows <= columns;
  for (let k: usize = 0; k < depth; k += DEPTH) {
    const deep = min(DEPTH, depth - k);
    for (let j: usize = 0; j < columns; j += SPAN) {
      const wide = min(SPAN, columns - j);
      pack(PACKED_B, b + j * bColumnStep + k * bDepthStep, wide, bColumnStep, deep, bDepthStep);
      for (let i: usize = 0; i < rows && (!upper || i <= j); i += SPAN) {
        const tall = min(SPAN, rows - i);
        const shared = transposes && i == j;
        if (!shared) pack(PACKED_A, a + i * aRowStep + k * aDepthStep, tall, aRowStep, deep, aDepthStep);
        addPacked(tall, wide, deep, alpha, shared ? PACKED_B : PACKED_A, c + i * cStep + j, cStep, upper && i == j);
      }
    }
  }
}
