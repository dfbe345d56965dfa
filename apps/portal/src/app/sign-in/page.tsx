import type { ReactNode } from "react";
import { SignIn } from "../../shell/sign-in.tsx";
import { parseRouteParams, type RouteProps } from "../../text/url.ts";

export default async function SignInPage(props: RouteProps): Promise<ReactNode> {
  const { query } = await parseRouteParams(props);
  return <SignIn error={query.error} />;
}
