import { Arg, Args, Ctx, ID, Mutation, Query, Resolver } from "type-graphql";
import type { Context } from "../../core/access/context.ts";
import { buildContainsFilter } from "../../core/access/directory.ts";
import { authorize, Policy } from "../../core/access/policy.ts";
import { buildActiveCredentialFilter } from "../../core/identity/credentials.ts";
import { createSignInLink, issueToken, revokeToken, rotateSigningKey } from "../../core/identity/tokens.ts";
import {
  addUser,
  applyUserChanges,
  findUser,
  removeUser,
  updateUser,
  validateUser,
} from "../../core/identity/users.ts";
import { createConnectionType, createPage, type Page } from "../../platform/graphql/connection.ts";
import { findManagedUser, loadManagementScope, requireManagedAccess } from "./management-scope.ts";
import {
  AddUserArgs,
  ApiToken,
  EmailArgs,
  Invitation,
  IssuedToken,
  IssueTokenArgs,
  TokenOwnerArgs,
  UpdateUserArgs,
  User,
  UserSearch,
} from "./types.ts";
import { hasPermission } from "../../core/roles/role-policies.ts";

const UserConnection = createConnectionType(User, "User");

@Resolver()
export class UserResolver {
  @Policy("account:manage")
  @Query(() => UserConnection, { description: "The users that you manage, by address." })
  async users(@Ctx() context: Context, @Args(() => UserSearch) args: UserSearch): Promise<Page<User>> {
    const { db } = context.store;
    const { search, role } = args;
    const where = {
      ...(await (await loadManagementScope(context)).buildUserFilter()),
      ...(role && { role }),
      ...(search && { OR: [{ email: buildContainsFilter(search) }, { name: buildContainsFilter(search) }] }),
    };
    return createPage(args, {
      countRows: () => db.user.count({ where }),
      loadRows: (skip, take) => db.user.findMany({ where, skip, take, orderBy: { email: "asc" } }),
    });
  }

  @Policy("account:manage")
  @Query(() => User, { nullable: true, description: "One user." })
  async user(
    @Ctx() context: Context,
    @Arg("id", () => ID, { description: "The user's id." }) id: string,
  ): Promise<User> {
    const user = await context.store.db.user.findFirst({ where: { id, removedAt: null } });
    return user && (await loadManagementScope(context)).includes(user)
      ? user
      : context.scope.throwNotFound("user");
  }

  @Policy("account:manage")
  @Mutation(() => User, { description: "Adds a user." })
  async addUser(@Ctx() context: Context, @Args(() => AddUserArgs) fields: AddUserArgs): Promise<User> {
    const { store, actor } = context;
    const { email, ...access } = validateUser(fields);
    await requireManagedAccess(context, access);
    // Restoring a removed account also gives access to the corrections that it requested.
    const existing = await store.db.user.findUnique({ where: { email } });
    if (existing) await requireManagedAccess(context, existing);
    return addUser(store, actor, fields);
  }

  @Policy("account:manage")
  @Mutation(() => User, { description: "Changes what is given, from the user's next request on." })
  async updateUser(
    @Ctx() context: Context,
    @Args(() => UpdateUserArgs) changes: UpdateUserArgs,
  ): Promise<User> {
    await requireManagedAccess(
      context,
      applyUserChanges(await findManagedUser(context, changes.email), changes),
    );
    return updateUser(context.store, context.actor, changes);
  }

  @Policy("account:manage")
  @Mutation(() => User, { description: "Removes a user, and ends their sessions, tokens and invitations." })
  async removeUser(@Ctx() context: Context, @Args(() => EmailArgs) { email }: EmailArgs): Promise<User> {
    await findManagedUser(context, email);
    return removeUser(context.store, context.actor, email);
  }

  @Policy("account:manage")
  @Mutation(() => Invitation, {
    description: "Makes a one-time sign-in link, which replaces the user's earlier one.",
  })
  async inviteUser(
    @Ctx() context: Context,
    @Args(() => EmailArgs) { email }: EmailArgs,
  ): Promise<Invitation> {
    await findManagedUser(context, email);
    return createSignInLink(context.store, context.actor, email, "invitation");
  }

  @Policy("user:manage")
  @Mutation(() => ID, { description: "Signs new tokens and sessions with a new key, and returns its id." })
  rotateSigningKey(
    @Ctx() { store, actor }: Context,
    @Arg("retireOld", () => Boolean, {
      defaultValue: false,
      description: "Also destroys the older keys, which ends every token, session and invitation.",
    })
    retireOld: boolean,
  ): Promise<string> {
    return rotateSigningKey(store, actor, retireOld);
  }
}

function resolveOwnerEmail(context: Context, { email }: TokenOwnerArgs): string {
  if (email == null) return context.viewer.email;
  authorize(context, "user:manage");
  return email;
}

@Resolver()
export class TokenResolver {
  @Policy("credential:own")
  @Query(() => [ApiToken], { description: "A user's API tokens that are still in force, newest first." })
  async apiTokens(
    @Ctx() context: Context,
    @Args(() => TokenOwnerArgs) args: TokenOwnerArgs,
  ): Promise<ApiToken[]> {
    const { db } = context.store;
    const { id: userId } = await findUser(db, resolveOwnerEmail(context, args));
    return db.credential.findMany({
      where: { userId, kind: "token", ...buildActiveCredentialFilter() },
      orderBy: { createdAt: "desc" },
    });
  }

  @Policy("credential:own")
  @Mutation(() => IssuedToken, { description: "Issues an API token, which acts as its user." })
  issueToken(
    @Ctx() context: Context,
    @Args(() => IssueTokenArgs) args: IssueTokenArgs,
  ): Promise<IssuedToken> {
    return issueToken(context.store, context.actor, resolveOwnerEmail(context, args), args);
  }

  @Policy("credential:own")
  @Mutation(() => ApiToken, { description: "Revokes one's own token. An admin may revoke anyone's." })
  revokeToken(
    @Ctx() { store, actor, viewer }: Context,
    @Arg("id", () => ID, { description: "The token's id." }) id: string,
  ): Promise<ApiToken> {
    return revokeToken(
      store,
      actor,
      hasPermission(viewer, "user:manage") ? { id } : { id, userId: viewer.id },
    );
  }
}
