import { ArgsType, Field, Float, GraphQLISODateTime, ID, ObjectType } from "type-graphql";
import { DEFAULT_TOKEN_DAYS, LINK_DAYS, MAX_TOKEN_DAYS } from "../../core/identity/tokens.ts";
import type { Viewer } from "../../core/identity/viewer.ts";
import { PageArgs } from "../../platform/graphql/connection.ts";
import { Role } from "./viewer-type.ts";

@ObjectType("User", { description: "Someone who may sign in." })
export class User {
  @Field(() => ID, { description: "The user's id, as the audit log has it." })
  id!: string;

  @Field(() => String, { description: "The user's address, in lower case." })
  email!: string;

  @Field(() => String, { nullable: true, description: "The user's name." })
  name!: string | null;

  @Field(() => Role, { description: "The user's role." })
  role!: string;

  @Field(() => [ID], { description: "A principal's schools." })
  schoolIds!: string[];

  @Field(() => ID, { nullable: true, description: "A teacher's own id in the input files." })
  teacherId!: string | null;

  @Field(() => ID, { nullable: true, description: "A district user's district." })
  districtId!: string | null;

  @Field(() => Boolean, {
    description: "Whether role and schools follow their groups at the district's provider.",
  })
  fromGroups!: boolean;

  @Field(() => GraphQLISODateTime, { description: "When the user was first added." })
  createdAt!: Date;
}

@ObjectType("ApiToken", { description: "The record of an API token. The token itself is never stored." })
export class ApiToken {
  @Field(() => ID, { description: "What `revokeToken` takes." })
  id!: string;

  @Field(() => String, { nullable: true, description: "What the token is for." })
  label!: string | null;

  @Field(() => GraphQLISODateTime, { description: "When it was issued." })
  createdAt!: Date;

  @Field(() => GraphQLISODateTime, { description: "When it stops working." })
  expiresAt!: Date;
}

@ObjectType("IssuedToken", { description: "A new API token." })
export class IssuedToken extends ApiToken {
  @Field(() => String, {
    description: "The token, to send as `Authorization: Bearer`. It is shown only now.",
  })
  jwt!: string;
}

@ObjectType("Invitation", { description: `A link that signs a user in once, within ${LINK_DAYS} days.` })
export class Invitation {
  @Field(() => String, { description: "The link, without the server's address." })
  path!: string;

  @Field(() => GraphQLISODateTime, { description: "When it stops working." })
  expiresAt!: Date;
}

@ArgsType()
export class UserSearch extends PageArgs {
  @Field(() => String, { nullable: true, description: "Only those whose address or name holds this text." })
  search?: string | null;

  @Field(() => Role, { nullable: true, description: "Only those with this role." })
  role?: Viewer["role"] | null;
}

@ArgsType()
export class EmailArgs {
  @Field(() => String, { description: "The user's address." })
  email!: string;
}

@ArgsType()
class UserDetailArgs extends EmailArgs {
  @Field(() => String, { nullable: true, description: "The user's name." })
  name?: string | null;

  @Field(() => [ID], {
    nullable: true,
    description: "All of a principal's schools, by the ids of the input files.",
  })
  schoolIds?: string[] | null;

  @Field(() => ID, { nullable: true, description: "A teacher's id in the input files." })
  teacherId?: string | null;

  @Field(() => ID, {
    nullable: true,
    description: "A district user's district, by its id in the input files.",
  })
  districtId?: string | null;
}

@ArgsType()
export class AddUserArgs extends UserDetailArgs {
  @Field(() => Role, { description: "The user's role." })
  role!: Viewer["role"];
}

@ArgsType()
export class UpdateUserArgs extends UserDetailArgs {
  @Field(() => Role, {
    nullable: true,
    description: "A new role, which drops the old one's district, schools or teacher id.",
  })
  role?: Viewer["role"];

  @Field(() => Boolean, {
    nullable: true,
    description:
      "Lets the next OpenID Connect sign-in with this address take the account, and ends its tokens.",
  })
  relink?: boolean | null;
}

@ArgsType()
export class TokenOwnerArgs {
  @Field(() => String, { nullable: true, description: "Whose tokens, if not one's own. For admins only." })
  email?: string | null;
}

@ArgsType()
export class IssueTokenArgs extends TokenOwnerArgs {
  @Field(() => String, { nullable: true, description: "What the token is for." })
  label?: string | null;

  @Field(() => Float, {
    nullable: true,
    description: `How many days it lasts: ${DEFAULT_TOKEN_DAYS} unless given, and at most ${MAX_TOKEN_DAYS}.`,
  })
  days?: number | null;
}
