import { type Command, Option } from "commander";
import { addDataOption, type ReportFlags, type StoreFlags } from "../store/options.ts";
import type { InviteFlags, UserImportFlags } from "./bulk-users.ts";
import { createPublicUrlOption } from "./service-options.ts";
import type { RoleName, UserFlags } from "./users.ts";

// The keys of a record, so that a role added to the schema fails the type check until it is listed.
const ROLES = Object.keys({
  admin: true,
  researcher: true,
  district: true,
  principal: true,
  teacher: true,
  reviewer: true,
} satisfies Record<RoleName, true>);

function addChangeCommand(user: Command, name: "add" | "update", description: string): Command {
  const role = new Option("--role <role>", "what they may see and do").choices(ROLES);
  return addDataOption(user.command(`${name} <email>`).description(description))
    .addOption(role.makeOptionMandatory(name === "add"))
    .option("--district <id>", "a district user's district")
    .option("--school <id>", "a principal's school; repeat it for several", (id, ids: string[] = []) => [
      ...ids,
      id,
    ])
    .option("--teacher <id>", "a teacher's id in the input files")
    .option("--name <name>", "their name")
    .option("--json", "print the user as JSON");
}

export function addUserCommands(program: Command): void {
  const user = program.command("user").description("manage who may sign in");
  addChangeCommand(user, "add", "add a user").action(
    async (email: string, flags: UserFlags & { role: RoleName }) =>
      (await import("./users.ts")).addUser(email, flags),
  );
  addChangeCommand(user, "update", "change a user's role, district, schools or teacher id")
    .option("--relink", "let their next OpenID Connect sign-in take the account, and end its tokens")
    .action(async (email: string, flags: UserFlags) => (await import("./users.ts")).updateUser(email, flags));

  addDataOption(
    user.command("remove <email>").description("remove a user and end their sessions and tokens"),
  ).action(async (email: string, flags: StoreFlags) => (await import("./users.ts")).removeUser(email, flags));

  addDataOption(user.command("list").description("list the users"))
    .option("--json", "print them as JSON")
    .action(async (flags: ReportFlags) => (await import("./users.ts")).listUsers(flags));

  addDataOption(user.command("import <file>").description("add and update the users of a file"))
    .option("--preview", "report what would change, and change nothing")
    .option("--problems <file>", "write every rejected row and unknown id there, as CSV")
    .option("--json", "print the report as JSON")
    .action(async (file: string, flags: UserImportFlags) =>
      (await import("./bulk-users.ts")).importUsers(file, flags),
    );

  addDataOption(user.command("invite [email]").description("print or send links that sign users in once"))
    .option("--send", "send the link by email")
    .option("--pending", "invite every user who has never signed in, by email unless --out is given")
    .option("--renew", "with --pending, also replace invitations that are still valid")
    .option("--out <file>", "write the links to a new CSV file")
    .addOption(createPublicUrlOption("the address in printed links, if not the one that the server last had"))
    .action(async (email: string | undefined, flags: InviteFlags) =>
      (await import("./bulk-users.ts")).inviteUsers(email, flags),
    );
}
