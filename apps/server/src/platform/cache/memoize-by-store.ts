import type { Store } from "../store/store.ts";

/** Memoises `create` by store. A value is garbage-collected with its store. */
export function memoizeByStore<Value>(create: (store: Store) => Value): (store: Store) => Value {
  const values = new WeakMap<Store, Value>();
  return (store) => values.getOrInsertComputed(store, create);
}
