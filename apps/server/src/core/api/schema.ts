import "reflect-metadata";
import { type GraphQLSchema, isInputObjectType, isIntrospectionType, isObjectType } from "graphql";
import { buildSchemaSync, type ClassType } from "type-graphql";
import { enforcePolicies } from "../access/policy.ts";
import { countIntrospectionValues, countValues } from "../../platform/graphql/response-size.ts";
import { rejectMalformedText } from "../../platform/graphql/user-text.ts";

countIntrospectionValues();

export function createSchema([first, ...others]: readonly ClassType[]): GraphQLSchema {
  // The check that is skipped is a whole introspection query at each start; a test runs it.
  const schema = buildSchemaSync({ resolvers: [first, ...others], skipCheck: true });
  for (const type of Object.values(schema.getTypeMap()).filter(isInputObjectType)) {
    // type-graphql has no option for it.
    type.isOneOf = type.extensions.oneOf === true;
  }
  Object.assign(schema.getQueryType() ?? {}, { description: "What can be read. Each read is logged." });
  Object.assign(schema.getMutationType() ?? {}, {
    description: "What can be changed. Each change is logged.",
  });
  const fields = Object.values(schema.getTypeMap())
    .filter(isObjectType)
    .flatMap((type) => (isIntrospectionType(type) ? [] : Object.values(type.getFields())));
  fields.filter(({ args }) => args.length > 0).forEach(rejectMalformedText);
  enforcePolicies(schema);
  fields.forEach(countValues);
  return schema;
}
