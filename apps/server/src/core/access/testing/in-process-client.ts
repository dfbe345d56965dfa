import { execute, type GraphQLSchema, parse } from "graphql";
import { formatError } from "../../../platform/graphql/errors.ts";
import type { Store } from "../../../platform/store/store.ts";
import type { Viewer } from "../../identity/viewer.ts";
import { Context } from "../context.ts";

/**
 * Executes all queries of `viewer` in one request context. They share its loaders and one audit entry, so
 * each costs a fraction of an HTTP request, and passes through the same policies, scope and error masking.
 */
export function createInProcessClient(schema: GraphQLSchema, store: Store, viewer: Viewer) {
  const context = new Context(store, viewer);
  return {
    async raw(query: string) {
      context.valueCount = 0;
      const { data, errors } = await execute({ schema, document: parse(query), contextValue: context });
      // eslint-disable-next-line @typescript-eslint/no-explicit-any -- as `TestClient.raw`
      return { data: data as any, errors: errors?.map((error) => formatError(store, error.toJSON(), error)) };
    },
    commitReads: () => context.reads.commit(store, context.actor),
  };
}
