const MAX_PLOT_POINTS = 1000;

/** At most `MAX_PLOT_POINTS` evenly spaced items. */
export function downsampleForPlot<Item>(items: readonly Item[]): Item[] {
  const kept = Math.min(items.length, MAX_PLOT_POINTS);
  return Array.from({ length: kept }, (_, i) => items[Math.floor((i * items.length) / kept)]);
}
