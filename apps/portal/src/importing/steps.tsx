import type { ReactNode } from "react";
import { Page } from "../components/layout.tsx";

const STEPS = ["Upload files", "Confirm the columns", "Check and store"] as const;

export function ImportPage({
  step,
  description,
  children,
}: {
  step: (typeof STEPS)[number];
  description: string;
  children: ReactNode;
}): ReactNode {
  return (
    <Page title={step} description={description} parents={[{ label: "Datasets", href: "/datasets" }]}>
      <ol className="steps" aria-label="Steps of an import">
        {STEPS.map((name) => (
          <li key={name} aria-current={name === step ? "step" : undefined}>
            {name}
          </li>
        ))}
      </ol>
      {children}
    </Page>
  );
}
