import { open, writeFile } from "node:fs/promises";
import { graphql } from "@chalkline/api-client";
import { ChalklineError } from "@chalkline/estimation/internal";
import { printJson } from "../output/print.ts";
import { executeOperation, withStoreClient } from "../store/client.ts";
import type { ReportFlags, StoreFlags } from "../store/options.ts";
import { DEFAULT_URL } from "./service-options.ts";

export interface UserImportFlags extends ReportFlags {
  readonly preview?: boolean;
  readonly problems?: string;
}

export interface InviteFlags extends StoreFlags {
  readonly pending?: boolean;
  readonly renew?: boolean;
  readonly send?: boolean;
  readonly out?: string;
  readonly publicUrl?: string;
}

const REPORT = graphql(`
  fragment UserImport on UserImportReport {
    added
    updated
    unchanged
    rejected
    unknownIds
    changes {
      email
      access
    }
    problems {
      line
      value
      reason
    }
    problemsCsv
  }
`);

const PREVIEW = graphql(
  `
    query PreviewUserImport($uploadId: ID!) {
      report: previewUserImport(uploadId: $uploadId) {
        ...UserImport
      }
    }
  `,
  [REPORT],
);

const IMPORT = graphql(
  `
    mutation ImportUsers($uploadId: ID!) {
      report: importUsers(uploadId: $uploadId) {
        ...UserImport
      }
    }
  `,
  [REPORT],
);

const SITE = graphql(`
  query Site {
    site {
      url
      sendsMail
    }
  }
`);

const INVITE = graphql(`
  mutation InviteUser($email: String!) {
    inviteUser(email: $email) {
      path
    }
  }
`);

const SEND = graphql(`
  mutation SendInvitations($email: String, $renew: Boolean!, $asFile: Boolean!, $publicUrl: String) {
    sendInvitations(email: $email, renew: $renew, asFile: $asFile, publicUrl: $publicUrl) {
      count
      linksCsv
    }
  }
`);

export async function importUsers(file: string, flags: UserImportFlags): Promise<void> {
  const { report } = await withStoreClient(
    flags,
    async (client) =>
      executeOperation(client, flags.preview ? PREVIEW : IMPORT, { uploadId: await client.upload(file) }),
    { create: true },
  );
  const { problemsCsv, ...summary } = report;
  const { added, updated, unchanged, rejected, unknownIds, changes, problems } = summary;
  if (flags.problems !== undefined) await writeFile(flags.problems, problemsCsv);
  if (rejected > 0) process.exitCode = 1;
  if (flags.json) return printJson(summary);
  // JSON quoting keeps a cell's control characters from reaching the terminal.
  for (const { line, value, reason } of problems)
    console.log(`Line ${line}, ${JSON.stringify(value)}: ${reason}`);
  if (rejected + unknownIds > problems.length)
    console.log("There are more problems. --problems FILE writes them all.");
  for (const { email, access } of changes) console.log(`Update ${email}: ${access}`);
  console.log(
    `${flags.preview ? "Preview, nothing changed" : "Imported"}: ${added} added, ${updated} updated, ` +
      `${unchanged} unchanged; ${rejected} rows rejected, ${unknownIds} ids in no dataset.`,
  );
}

export async function inviteUsers(email: string | undefined, flags: InviteFlags): Promise<void> {
  const { pending = false, renew = false, send, out, publicUrl } = flags;
  if (pending === (email !== undefined))
    throw new ChalklineError("INVALID_INPUT", "Give either an email address or --pending.");
  await withStoreClient(flags, async (client) => {
    const { site } = await executeOperation(client, SITE, {});
    if (email !== undefined && !send && out === undefined) {
      const { inviteUser } = await executeOperation(client, INVITE, { email });
      return console.log((publicUrl ?? site.url ?? DEFAULT_URL) + inviteUser.path);
    }
    if (out === undefined && !site.sendsMail) {
      throw new ChalklineError(
        "INVALID_INPUT",
        "The server sends no email. Give --out FILE for the links, or start it with CHALKLINE_SMTP_URL.",
      );
    }
    // Opened first, because the links cannot be read again. An existing file may hold valid links.
    await using linkFile = out === undefined ? null : await open(out, "wx", 0o600);
    const variables = { email, renew, asFile: linkFile !== null, publicUrl };
    const { count, linksCsv } = (await executeOperation(client, SEND, variables)).sendInvitations;
    await linkFile?.writeFile(linksCsv ?? "");
    console.log(
      linkFile
        ? `Wrote ${count} sign-in links to ${out}.`
        : `Queued ${count} invitations, which the server sends while it runs.`,
    );
  });
}
