"use client";

import { formatPercent } from "@chalkline/reports/format";
import { useRouter } from "next/navigation";
import { useState, type ReactNode } from "react";
import { InputField } from "../../components/fields.tsx";
import { buildQueryString, type Query } from "../../text/url.ts";

interface CutSliderProps {
  readonly cuts: readonly number[];
  readonly chosen: number;
  readonly query: Query;
}

/** Steps through the cuts that the study worked out. The server redraws the page for each. */
export function CutSlider({ cuts, chosen, query }: CutSliderProps): ReactNode {
  const router = useRouter();
  const [cut, setCut] = useState(chosen);
  return (
    <InputField
      label={`Remove the lowest ${formatPercent(cut)}`}
      type="range"
      max={cuts.length - 1}
      value={cuts.indexOf(cut)}
      aria-valuetext={formatPercent(cut)}
      onChange={({ target }) => {
        setCut(cuts[target.valueAsNumber]);
        router.replace(buildQueryString(query, { cut: cuts[target.valueAsNumber] }), { scroll: false });
      }}
    />
  );
}
