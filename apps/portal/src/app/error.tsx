"use client";

import type { ReactNode } from "react";
import { MessagePage } from "../shell/message-page.tsx";

export default function ErrorPage({ error }: { error: Error & { digest?: string } }): ReactNode {
  return (
    <MessagePage title="This page could not be loaded">
      <p>
        Try again in a moment. If it keeps happening, tell your administrator
        {error.digest && (
          <>
            {" "}
            and give them the reference <code>{error.digest}</code>
          </>
        )}
        .
      </p>
      <p>
        <button type="button" className="button" onClick={() => location.reload()}>
          Try again
        </button>
      </p>
    </MessagePage>
  );
}
