import type { Command } from "commander";
import { addDataOption, createIntegerParser, type StoreFlags } from "../store/options.ts";

const MAX_DAYS = 366;

export function addTokenCommands(program: Command): void {
  const token = program.command("token").description("issue, list and revoke API tokens");

  addDataOption(token.command("issue <email>", { isDefault: true }))
    .description("print a JWT that acts as the user; the word `issue` may be left out")
    .option("--days <count>", "how long it lasts (default: 30)", createIntegerParser(MAX_DAYS))
    .option("--label <text>", "what it is for")
    .action(async (email: string, flags: StoreFlags & { days?: number; label?: string }) =>
      (await import("./tokens.ts")).issueToken(email, flags),
    );

  addDataOption(token.command("list <email>"))
    .description("list a user's tokens: id, expiry and label")
    .action(async (email: string, flags: StoreFlags) =>
      (await import("./tokens.ts")).listTokens(email, flags),
    );

  addDataOption(token.command("revoke <id>"))
    .description("revoke a token")
    .action(async (id: string, flags: StoreFlags) => (await import("./tokens.ts")).revokeToken(id, flags));

  addDataOption(token.command("rotate-key"))
    .description("sign new tokens and sessions with a new key")
    .option("--retire-old", "also destroy the older keys, which ends every token, session and invitation")
    .action(async (flags: StoreFlags & { retireOld?: boolean }) =>
      (await import("./tokens.ts")).rotateSigningKey(flags),
    );
}
