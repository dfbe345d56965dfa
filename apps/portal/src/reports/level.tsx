import { LEVEL_ORDER, LEVELS } from "@chalkline/reports/wording";
import type { ReactNode } from "react";
import type { Level } from "./fragments.ts";

export function LevelMark({ level }: { level: Level }): ReactNode {
  return (
    <span className="level-mark" style={{ color: LEVELS[level].colour }} data-mark={LEVELS[level].mark} />
  );
}

export function LevelLabel({ level }: { level: Level | null }): ReactNode {
  if (level === null) return <span className="muted">No level</span>;
  return (
    <span className="nowrap">
      <LevelMark level={level} />
      {LEVELS[level].label}
    </span>
  );
}

/** The five levels in a row, with this one filled in. */
export function LevelScale({ level }: { level: Level }): ReactNode {
  return (
    <div className="level-scale" role="img" aria-label={`Growth level: ${LEVELS[level].label}`}>
      {LEVEL_ORDER.map((step) => (
        <span
          key={step}
          data-current={step === level || undefined}
          style={{ borderColor: LEVELS[step].colour }}
        >
          {LEVELS[step].label}
        </span>
      ))}
    </div>
  );
}
