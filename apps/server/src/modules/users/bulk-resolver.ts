import { Arg, Args, ArgsType, Ctx, Field, ID, Mutation, Query, Resolver } from "type-graphql";
import type * as z from "zod";
import type { Context } from "../../core/access/context.ts";
import { Policy } from "../../core/access/policy.ts";
import { createOutputType } from "../../platform/graphql/zod-types.ts";
import { HEAVY_COST } from "../../platform/subprocess/concurrency-limit.ts";
import { importUsers, type UserImportReport, userImportReport } from "./import.ts";
import { invitationBatch, type InvitationRequest, sendInvitations } from "./invitations.ts";

const ImportReport = createOutputType(userImportReport);
const InvitationBatch = createOutputType(invitationBatch);

const UPLOAD_ARGUMENT = {
  description: "From `POST /uploads`: a table of email, role, name, district_id, school_id and teacher_id.",
};

@ArgsType()
class InvitationArgs implements InvitationRequest {
  @Field(() => String, { nullable: true, description: "One user, in place of all who have never signed in." })
  email?: string | null;

  @Field(() => Boolean, {
    defaultValue: false,
    description: "Also replace invitations that are still valid.",
  })
  renew!: boolean;

  @Field(() => Boolean, {
    defaultValue: false,
    description: "Return the links even if the server sends email.",
  })
  asFile!: boolean;

  @Field(() => String, { nullable: true, description: "The address in a file's links, if not `site.url`." })
  publicUrl?: string | null;
}

@Resolver()
export class BulkUserResolver {
  @Policy("account:manage")
  @Query(() => ImportReport, { complexity: HEAVY_COST, description: "What `importUsers` would do." })
  previewUserImport(
    @Ctx() context: Context,
    @Arg("uploadId", () => ID, UPLOAD_ARGUMENT) uploadId: string,
  ): Promise<UserImportReport> {
    return importUsers(context, uploadId, true);
  }

  @Policy("account:manage")
  @Mutation(() => ImportReport, {
    complexity: HEAVY_COST,
    description: "Adds and updates the users of a file. It removes nobody, and a repeat changes nothing.",
  })
  importUsers(
    @Ctx() context: Context,
    @Arg("uploadId", () => ID, UPLOAD_ARGUMENT) uploadId: string,
  ): Promise<UserImportReport> {
    return importUsers(context, uploadId, false);
  }

  @Policy("account:manage")
  @Mutation(() => InvitationBatch, {
    complexity: HEAVY_COST,
    description:
      "Invites the users that you manage who have never signed in: by email, or else in a file of links.",
  })
  sendInvitations(
    @Ctx() context: Context,
    @Args(() => InvitationArgs) args: InvitationArgs,
  ): Promise<z.output<typeof invitationBatch>> {
    return sendInvitations(context, args);
  }
}
