import { ChalklineError } from "@chalkline/estimation/internal";
import DataLoader from "dataloader";
import type { PublishedRun } from "./published-runs.ts";
import { Scope } from "./scope.ts";
import { getEffectiveViewer, loadViewedRuns, type RequestView } from "./view.ts";
import { hasPermission } from "../roles/role-policies.ts";
import type { Actor } from "../audit/actor.ts";
import { AccessLogBuffer } from "../audit/access-log-buffer.ts";
import type { Viewer } from "../identity/viewer.ts";
import type { Store } from "../../platform/store/store.ts";
import { getOrLoadCached } from "../../platform/cache/query-cache.ts";

const MAX_PURPOSE_LENGTH = 200;

interface Session {
  readonly user: Viewer;
  readonly viewer: Viewer;
  readonly scope: Scope;
}

/** Per-request state. Apollo shallow-clones it, so it cannot have `#private` fields. */
export class Context {
  readonly reads = new AccessLogBuffer();
  /** The actor of this request's audit entries, with the stated purpose. */
  readonly actor: Actor;
  /** The number of values resolved so far. */
  valueCount = 0;
  private readonly signedIn: Session | null;
  private readonly memoizedValues = new Map<unknown, unknown>();

  constructor(
    readonly store: Store,
    viewer: Viewer | null,
    purpose?: string | null,
    readonly view: RequestView = {},
  ) {
    const actor = viewer && {
      ...viewer,
      ...(purpose && { purpose: purpose.slice(0, MAX_PURPOSE_LENGTH).toWellFormed() }),
    };
    this.actor = actor;
    this.signedIn = actor && this.buildSession(actor);
  }

  private buildSession(user: Viewer): Session {
    const { store, view } = this;
    const viewer = getEffectiveViewer(user, view);
    const loadRuns = (): Promise<PublishedRun[]> =>
      loadViewedRuns(store, view.releaseId, hasPermission(user, "run:inspect"));
    return { user, viewer, scope: new Scope(store, viewer, this.reads, loadRuns) };
  }

  /** The signed-in user, who differs from `viewer` only in a preview. */
  get user(): Viewer {
    return (this.signedIn ?? throwUnauthenticated()).user;
  }

  get viewer(): Viewer {
    return (this.signedIn ?? throwUnauthenticated()).viewer;
  }

  get scope(): Scope {
    return (this.signedIn ?? throwUnauthenticated()).scope;
  }

  /** Memoises `create()` under `key` for this request. */
  memoize<Value>(key: unknown, create: () => Value): Value {
    if (!this.memoizedValues.has(key)) this.memoizedValues.set(key, create());
    return this.memoizedValues.get(key) as Value;
  }

  /** The request's loader for a batch function, which must be the same function each time. */
  getLoader<Key, Value>(
    batch: (keys: readonly Key[], context: Context) => Promise<Value[]>,
  ): DataLoader<Key, Value> {
    return this.memoize(batch, () => new DataLoader((keys) => batch(keys, this)));
  }
}

function throwUnauthenticated(): never {
  throw new ChalklineError("UNAUTHENTICATED", "Sign in, or send a token as `Authorization: Bearer`.");
}

type FetchMany<Value> = (context: Context, ids: string[]) => Promise<(readonly [id: string, Value])[]>;
type Load<Value> = (context: Context, id: string) => Promise<Value | null>;

/** Creates a load-by-id function that batches a request's concurrent lookups into one `fetchMany` call. */
export function createRequestLoader<Value>(fetchMany: FetchMany<Value>): Load<Value> {
  const batch = async (ids: readonly string[], context: Context): Promise<(Value | null)[]> => {
    const found = new Map(await fetchMany(context, [...ids]));
    return ids.map((id) => found.get(id) ?? null);
  };
  return (context, id) => context.getLoader(batch).load(id);
}

/** Like `createRequestLoader`, but caches across requests. The records must be immutable. */
export function createCachedLoader<Value extends object>(
  name: string,
  fetchMany: FetchMany<Value>,
): Load<Value> {
  const load = createRequestLoader(fetchMany);
  return (context, id) =>
    context.memoize(`${name} ${id}`, () =>
      getOrLoadCached(context.store, [name, id], () => load(context, id)),
    );
}
