"use client";

import { useRouter } from "next/navigation";
import { useEffect, useTransition, type ReactNode } from "react";

const INTERVAL_MS = 1000;

/** Refreshes the page while mounted, `INTERVAL_MS` after the previous refresh completes. */
export function AutoRefresh(): ReactNode {
  const router = useRouter();
  const [refreshing, startRefresh] = useTransition();
  useEffect(() => {
    if (refreshing) return undefined;
    const timer = setTimeout(() => startRefresh(() => router.refresh()), INTERVAL_MS);
    return () => clearTimeout(timer);
  }, [refreshing, router]);
  return <noscript>Reload this page to see the progress.</noscript>;
}
