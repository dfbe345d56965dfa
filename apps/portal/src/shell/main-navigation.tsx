"use client";

import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import { LinkSet, type LinkTarget } from "../components/layout.tsx";

/** The portal links with plain anchors, never `next/link`: a prefetch would be logged as a viewing. */
export function MainNavigation({ links }: { links: readonly LinkTarget[] }): ReactNode {
  const pathname = usePathname();
  const current = links.find(({ href }) => href !== "/" && pathname.startsWith(href))?.href ?? "/";
  return <LinkSet label="Main" links={links.map((link) => ({ ...link, current: link.href === current }))} />;
}
