import type { ReactNode } from "react";
import { HomeLink, MessagePage } from "../shell/message-page.tsx";

export default function Forbidden(): ReactNode {
  return (
    <MessagePage title="You do not have access to this page">
      <p>Your role does not include it. If you need it for your work, ask your administrator.</p>
      <HomeLink />
    </MessagePage>
  );
}
