"use client";

import type { ReactNode } from "react";

export function PrintButton(): ReactNode {
  return (
    <button type="button" className="button" onClick={() => print()}>
      Print
    </button>
  );
}
