"use client";

import { useEffect, useRef, type ReactNode } from "react";

const BUNDLE = "/generated/explorer.js";

export function Explorer({ query }: { query: string }): ReactNode {
  const container = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const bundle = import(/* turbopackIgnore: true */ BUNDLE) as Promise<typeof import("./bundle.tsx")>;
    void bundle.then(({ mountExplorer }) => container.current && mountExplorer(container.current, query));
  }, [query]);
  return (
    <>
      <link rel="stylesheet" href="/generated/explorer.css" precedence="explorer" />
      <div className="explorer" ref={container} />
    </>
  );
}
