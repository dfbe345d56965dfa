import "graphiql/style.css";
import { createTransport } from "@graphiql/toolkit";
import { GraphiQL } from "graphiql";
import { createRoot } from "react-dom/client";

globalThis.MonacoEnvironment = {
  getWorker(_id, language) {
    const name = language === "json" || language === "graphql" ? language : "editor";
    return new Worker(`/generated/${name}.worker.js`, { type: "module" });
  },
};

export function mountExplorer(container: HTMLElement, query: string): void {
  createRoot(container).render(
    <GraphiQL
      transport={createTransport({
        url: "/graphql",
        enableIncrementalDelivery: false,
        supportedMethods: ["POST"],
      })}
      initialQuery={query}
      storage={sessionStorage}
      forcedTheme="light"
      isHeadersEditorEnabled={false}
    />,
  );
}
