import { ApolloServer, type ApolloServerPlugin } from "@apollo/server";
import {
  ApolloServerPluginCacheControlDisabled,
  ApolloServerPluginLandingPageDisabled,
  ApolloServerPluginSchemaReportingDisabled,
  ApolloServerPluginUsageReportingDisabled,
} from "@apollo/server/plugin/disabled";
import { expressMiddleware } from "@as-integrations/express5";
import type { RequestHandler } from "express";
import { GraphQLError } from "graphql";
import type { ClassType } from "type-graphql";
import { isDenial } from "../access/policy.ts";
import { getViewer } from "../identity/viewer.ts";
import type { Store } from "../../platform/store/store.ts";
import { getResponseSizeError } from "../../platform/graphql/response-size.ts";
import { Context } from "../access/context.ts";
import { getOriginalError, formatError } from "../../platform/graphql/errors.ts";
import { checkCost, depthRule, MAX_TOKENS } from "../../platform/graphql/limits.ts";
import { getRequestScope } from "../../platform/scheduling/request-scope.ts";
import { createSchema } from "./schema.ts";

export interface GraphqlEndpoint {
  readonly handler: RequestHandler;
  stop(): Promise<void>;
}

const costLimitPlugin: ApolloServerPlugin<Context> = {
  requestDidStart: () =>
    Promise.resolve({
      didResolveOperation({ schema, document, operation, request: { variables } }) {
        try {
          if (operation)
            checkCost(schema, { query: document, operationName: operation.name?.value, variables });
          return Promise.resolve();
        } catch (error) {
          const originalError = error as Error;
          const extensions = { http: { status: 400 } };
          return Promise.reject(new GraphQLError(originalError.message, { originalError, extensions }));
        }
      },
    }),
};

/** Replaces the response with an error if it exceeded `MAX_VALUES` or its audit entry cannot be written. */
const responseGuardPlugin: ApolloServerPlugin<Context> = {
  requestDidStart: () =>
    Promise.resolve({
      async willSendResponse({ contextValue, errors = [], response }) {
        const { store, reads, actor } = contextValue;
        const replaceWithError = (status: number, error: unknown): void => {
          const errors = [formatError(store, { message: "" }, error)];
          response.http.status = status;
          response.body = { kind: "single", singleResult: { errors } };
        };
        const sizeError = getResponseSizeError(contextValue);
        if (sizeError) replaceWithError(400, sizeError);
        for (const error of errors.filter((error) => isDenial(getOriginalError(error)))) {
          reads.recordDenial(getFieldName(error));
        }
        await reads.commit(store, actor).catch((error: unknown) => replaceWithError(503, error));
      },
    }),
};

/** The field's schema name. An alias is untrusted input and must not be logged. */
function getFieldName({ nodes }: GraphQLError): string {
  const node = nodes?.[0];
  return node && "name" in node && node.name ? node.name.value : "request";
}

/** The header is `school=ID`, form-encoded, since a school's id can be any text. */
function readPreviewSchool(header: string | undefined): string | undefined {
  return header === undefined ? undefined : (new URLSearchParams(header).get("school") ?? "");
}

export async function createGraphqlEndpoint(
  store: Store,
  resolvers: readonly ClassType[],
): Promise<GraphqlEndpoint> {
  const server = new ApolloServer<Context>({
    schema: createSchema(resolvers),
    introspection: true,
    includeStacktraceInErrorResponses: false,
    persistedQueries: false,
    stopOnTerminationSignals: false,
    // The HTTP layer checks the origin of every request that carries a cookie.
    csrfPrevention: false,
    parseOptions: { maxTokens: MAX_TOKENS },
    validationRules: [depthRule],
    stringifyResult: (result) => {
      getRequestScope()?.scheduler.recordContinuation();
      return `${JSON.stringify(result)}\n`;
    },
    formatError: (formatted, error) => formatError(store, formatted, error),
    plugins: [
      costLimitPlugin,
      responseGuardPlugin,
      ApolloServerPluginCacheControlDisabled(),
      ApolloServerPluginLandingPageDisabled(),
      ApolloServerPluginSchemaReportingDisabled(),
      ApolloServerPluginUsageReportingDisabled(),
    ],
  });
  await server.start();
  const handler = expressMiddleware(server, {
    context: ({ req }) => {
      const view = {
        releaseId: req.get("Chalkline-Release"),
        previewSchoolId: readPreviewSchool(req.get("Chalkline-Preview")),
      };
      return Promise.resolve(new Context(store, getViewer(req), req.get("Chalkline-Purpose"), view));
    },
  });
  return { handler, stop: () => server.stop() };
}
