import { Ctx, Field, FieldResolver, ID, ObjectType, Query, Resolver } from "type-graphql";
import type { Context } from "../../core/access/context.ts";
import { Policy } from "../../core/access/policy.ts";
import type { Viewer as SignedIn } from "../../core/identity/viewer.ts";
import { Role as ROLES } from "../../platform/database/prisma.ts";
import { registerEnum } from "../../platform/graphql/enums.ts";
import { hasPermission } from "../../core/roles/role-policies.ts";
import { type Action, ACTIONS } from "../../core/roles/actions.ts";

export const Role = registerEnum("Role", Object.values(ROLES), "What a user may see and do.");

@ObjectType("Viewer", { description: "The signed-in user." })
class Viewer {
  @Field(() => ID, { description: "The user's id, as the audit log has it." })
  id!: string;

  @Field(() => String, { description: "The address that the user signs in with." })
  email!: string;

  @Field(() => Role, { description: "The user's role." })
  role!: string;

  @Field(() => [ID], { description: "A principal's or district's schools, by the ids of the input files." })
  schoolIds!: string[];

  @Field(() => ID, { nullable: true, description: "A teacher's own id in the input files." })
  teacherId!: string | null;

  @Field(() => ID, {
    nullable: true,
    description: "A district user's district, by its id in the input files.",
  })
  districtId!: string | null;
}

@Resolver(() => Viewer)
export class ViewerResolver {
  @Policy("viewer:read")
  @Query(() => Viewer, { description: "Who is asking." })
  viewer(@Ctx() { viewer }: Context): SignedIn {
    return viewer;
  }

  @FieldResolver(() => [String], { description: "The actions that the role allows, such as `run:start`." })
  actions(@Ctx() { viewer }: Context): Action[] {
    return ACTIONS.filter((action) => hasPermission(viewer, action));
  }
}
