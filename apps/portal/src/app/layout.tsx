import "@fontsource-variable/inter";
import "../components/styles/tokens.css";
import "../components/styles/base.css";
import "../components/styles/shell.css";
import "../components/styles/content.css";
import "../components/styles/forms.css";
import "../components/styles/reports.css";
import "../components/styles/print.css";
import type { ReactNode } from "react";
import { findViewer } from "../api/viewer.ts";
import { ReleaseNotices } from "../releases/notices.tsx";
import { Masthead } from "../shell/masthead.tsx";
import { ViewerMenu } from "../shell/viewer-menu.tsx";

export const dynamic = "force-dynamic";

export default async function RootLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const viewer = await findViewer();
  return (
    <html lang="en">
      <body>
        <Masthead>{viewer && <ViewerMenu viewer={viewer} />}</Masthead>
        <main id="content">
          {viewer && <ReleaseNotices viewer={viewer} />}
          {children}
        </main>
      </body>
    </html>
  );
}
