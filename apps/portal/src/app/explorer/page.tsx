import type { ReactNode } from "react";
import { requireViewer } from "../../api/viewer.ts";
import { Choices, Page } from "../../components/layout.tsx";
import { EXAMPLES } from "../../explorer/examples.ts";
import { Explorer } from "../../explorer/explorer.tsx";
import { parseRouteParams, buildQueryString, type RouteProps } from "../../text/url.ts";

export default async function ExplorerPage(props: RouteProps): Promise<ReactNode> {
  await requireViewer();
  const { query } = await parseRouteParams(props);
  const chosen = EXAMPLES.find(({ title }) => title === query.example) ?? EXAMPLES[0];
  return (
    <Page
      title="API explorer"
      description="Queries run as you, and are logged like any page. Choose an example, then press the play button. To leave the editor by keyboard, press Ctrl+M and then Tab."
    >
      <div className="row">
        <Choices
          label="Examples"
          links={EXAMPLES.map(({ title }) => ({
            label: title,
            href: buildQueryString({ example: title }),
            current: title === chosen.title,
          }))}
        />
      </div>
      <Explorer query={chosen.query} />
    </Page>
  );
}
