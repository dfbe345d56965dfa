import type { ReactNode } from "react";

export type Tone = "neutral" | "good" | "caution" | "problem";

interface ToneProps {
  readonly tone?: Tone;
  readonly children: ReactNode;
}

export function Badge({ tone = "neutral", children }: ToneProps): ReactNode {
  return (
    <span className="badge" data-tone={tone}>
      {children}
    </span>
  );
}

export function Notice({ tone = "neutral", title, children }: ToneProps & { title?: string }): ReactNode {
  return (
    <div className="notice" data-tone={tone}>
      {title && <strong>{title}</strong>}
      {children}
    </div>
  );
}

interface EmptyProps {
  readonly title: string;
  /** Why there is nothing, or what would put something here. */
  readonly children?: ReactNode;
  readonly action?: ReactNode;
}

export function Empty({ title, children, action }: EmptyProps): ReactNode {
  return (
    <div className="empty">
      <strong>{title}</strong>
      {children && <p>{children}</p>}
      {action}
    </div>
  );
}

/** The Suspense fallback for a streamed part of a page. */
export function Loading({ children }: { children: ReactNode }): ReactNode {
  return (
    <p className="card loading" role="status">
      {children}
    </p>
  );
}

export interface DefinitionItem {
  readonly label: string;
  /** An item with no value is omitted. */
  readonly value: ReactNode;
  readonly note?: ReactNode;
}

function DefinitionList({
  items,
  className,
}: {
  items: readonly DefinitionItem[];
  className: string;
}): ReactNode {
  const presentItems = items.filter(({ value }) => value != null && value !== false);
  return (
    presentItems.length > 0 && (
      <dl className={className}>
        {presentItems.map(({ label, value, note }, index) => (
          <div key={index}>
            <dt>{label}</dt>
            <dd>{value}</dd>
            {note && <dd>{note}</dd>}
          </div>
        ))}
      </dl>
    )
  );
}

export function Facts({ items }: { items: readonly Omit<DefinitionItem, "note">[] }): ReactNode {
  return <DefinitionList className="facts" items={items} />;
}

/** A few headline numbers, side by side. */
export function Stats({ items }: { items: readonly DefinitionItem[] }): ReactNode {
  return <DefinitionList className="stats" items={items} />;
}
