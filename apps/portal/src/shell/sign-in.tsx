import { headers } from "next/headers";
import type { ReactNode } from "react";
import { Notice } from "../components/content.tsx";
import { MessagePage } from "./message-page.tsx";

const PROBLEMS = new Map([
  ["link", "That link has expired or has already been used. Ask your administrator for a new one."],
  ["provider", "Your district's sign-in service did not confirm who you are. Please try again."],
  [
    "groups",
    "Your district account is in too many groups for Chalkline to read them. Your administrator can add you directly.",
  ],
  ["access", "Your district account has no access to Chalkline. Your administrator can grant it."],
]);

export async function SignIn({ error = "" }: { error?: string }): Promise<ReactNode> {
  const hasProvider = (await headers()).has("x-chalkline-oidc");
  const problem = PROBLEMS.get(error);
  return (
    <MessagePage title="Sign in">
      {problem && <Notice tone="problem">{problem}</Notice>}
      <p>Chalkline reports how much students grow with each school and teacher, and how sure we can be.</p>
      {hasProvider && (
        <p>
          <a className="button primary" href="/auth/oidc/start">
            Sign in with your district account
          </a>
        </p>
      )}
      <p className="muted">
        {hasProvider ? "Or open" : "To sign in, open"} the link that your administrator sent you. There is no
        password to remember.
      </p>
    </MessagePage>
  );
}
