import type { ReactNode } from "react";
import { Page } from "../components/layout.tsx";

/** A page with one message, such as an access error. */
export function MessagePage({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <div className="card lone-card">
      <Page title={title}>{children}</Page>
    </div>
  );
}

export function HomeLink(): ReactNode {
  return (
    <p>
      <a className="button" href="/">
        Go to your first page
      </a>
    </p>
  );
}
