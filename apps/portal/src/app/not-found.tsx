import type { ReactNode } from "react";
import { HomeLink, MessagePage } from "../shell/message-page.tsx";

export default function NotFound(): ReactNode {
  return (
    <MessagePage title="There is nothing here for you to see">
      <p>
        Either this address is wrong, or it leads to something that is not yours to see or is not published.
      </p>
      <HomeLink />
    </MessagePage>
  );
}
