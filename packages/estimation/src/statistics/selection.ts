/** Returns the value that sorting would put at index `rank`, in expected linear time. It reorders `values`, which has no NaN. */
export function selectByRank(values: Float64Array, rank: number): number {
  for (let low = 0, high = values.length - 1; low < high;) {
    const pivot = values[rank];
    let left = low;
    let right = high;
    while (left <= right) {
      while (values[left] < pivot) left++;
      while (values[right] > pivot) right--;
      if (left > right) break;
      const value = values[left];
      values[left++] = values[right];
      values[right--] = value;
    }
    if (right < rank) low = left;
    if (rank < left) high = right;
  }
  return values[rank];
}
