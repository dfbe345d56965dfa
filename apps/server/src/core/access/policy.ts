import "reflect-metadata";
import { ChalklineError } from "@chalkline/estimation/internal";
import {
  defaultFieldResolver,
  type GraphQLField,
  type GraphQLSchema,
  isObjectType,
  OperationTypeNode,
} from "graphql";
import { Extensions } from "type-graphql";
import type { Context } from "./context.ts";
import { checkView } from "./view.ts";
import { hasPermission } from "../roles/role-policies.ts";
import type { Action } from "../roles/actions.ts";

type Field = GraphQLField<unknown, Context>;

/** These show nothing of any student, teacher or school, so reading them is not logged. */
const UNLOGGED_ACTIONS: readonly Action[] = ["viewer:read", "registry:read"];

/** Requires `action` for a field: on every root field, and on a nested one that fewer roles may read than its parent. */
export function Policy(action: Action): MethodDecorator & PropertyDecorator {
  return Extensions({ policy: action });
}

function getFieldPolicy(field: Field): Action | undefined {
  return field.extensions.policy as Action | undefined;
}

export function authorize({ user, viewer, view }: Context, action: Action): void {
  checkView(user, view);
  if (hasPermission(viewer, action)) return;
  throw new ChalklineError("FORBIDDEN", `The ${viewer.role} role does not allow ${action}.`);
}

export function isDenial(error: unknown): boolean {
  return error instanceof ChalklineError && ["FORBIDDEN", "UNAUTHENTICATED"].includes(error.code);
}

/** Wraps each field's resolver in its policy check, and throws if a root field has no policy. */
export function enforcePolicies(schema: GraphQLSchema): void {
  const roots = [schema.getQueryType(), schema.getMutationType(), schema.getSubscriptionType()];
  for (const type of Object.values(schema.getTypeMap()).filter(isObjectType)) {
    for (const field of Object.values<Field>(type.getFields())) {
      const action = getFieldPolicy(field);
      if (action)
        guardField(field, action, type === schema.getQueryType() && !UNLOGGED_ACTIONS.includes(action));
      else if (roots.includes(type)) throw new Error(`${type.name}.${field.name} has no policy.`);
    }
  }
}

function guardField(field: Field, action: Action, isRead: boolean): void {
  const { resolve = defaultFieldResolver } = field;
  field.resolve = (root, args, context, info) => {
    authorize(context, action);
    if (context.view.previewSchoolId !== undefined && info.operation.operation === OperationTypeNode.MUTATION)
      throw new ChalklineError("FORBIDDEN", "A preview is read-only. Leave it to make changes.");
    if (isRead) context.reads.recordField(field.name);
    return resolve(root, args, context, info);
  };
}
