import type { ReactNode } from "react";
import { SignIn } from "../shell/sign-in.tsx";

export default function Unauthorized(): ReactNode {
  return <SignIn />;
}
