import { useId, type ReactNode } from "react";
import { getPageState } from "./download-name.ts";

export interface LinkTarget {
  readonly label: string;
  readonly href: string;
}

interface HeadingProps {
  readonly title: string;
  readonly description?: ReactNode;
  readonly actions?: ReactNode;
  readonly children?: ReactNode;
}

interface PageProps extends HeadingProps {
  readonly parents?: readonly LinkTarget[];
}

export function Page({ title, description, actions, parents = [], children }: PageProps): ReactNode {
  getPageState().title = title;
  return (
    <div className="stack">
      <title>{`${title} · Chalkline`}</title>
      <header className="page-header">
        <div>
          {parents.length > 0 && (
            <nav className="breadcrumbs" aria-label="Breadcrumb">
              {parents.map(({ label, href }) => (
                <a key={href} href={href}>
                  {label}
                </a>
              ))}
            </nav>
          )}
          <h1>{title}</h1>
          {description && <p className="muted">{description}</p>}
        </div>
        {actions && <div className="row">{actions}</div>}
      </header>
      {children}
    </div>
  );
}

export function Card({
  id,
  title,
  description,
  actions,
  children,
}: HeadingProps & { id?: string }): ReactNode {
  const headingId = useId();
  return (
    <section id={id} className="card stack" aria-labelledby={headingId}>
      <div className="card-header">
        <div>
          <h2 id={headingId}>{title}</h2>
          {description && <p className="muted">{description}</p>}
        </div>
        {actions && <div className="row">{actions}</div>}
      </div>
      {children}
    </section>
  );
}

export function ButtonLink({
  href,
  primary,
  children,
}: {
  href: string;
  primary?: boolean;
  children: ReactNode;
}): ReactNode {
  return (
    <a className={primary ? "button primary" : "button"} href={href}>
      {children}
    </a>
  );
}

export function DownloadLink({ href, children }: { href: string; children: ReactNode }): ReactNode {
  return (
    <a className="button" href={href} download>
      {children}
    </a>
  );
}

/** A grid of links, each with a description. */
export function Tiles({ tiles }: { tiles: readonly (LinkTarget & { description: ReactNode })[] }): ReactNode {
  return (
    <ul className="tiles">
      {tiles.map(({ label, href, description }) => (
        <li key={href} className="card">
          <a href={href}>{label}</a>
          <p className="muted">{description}</p>
        </li>
      ))}
    </ul>
  );
}

interface LinkSetProps {
  readonly label: string;
  readonly links: readonly (LinkTarget & { readonly current: boolean })[];
}

export function LinkSet({ label, links, className }: LinkSetProps & { className?: string }): ReactNode {
  return (
    <nav className={className} aria-label={label}>
      {links.map(({ label, href, current }) => (
        <a key={href} href={href} aria-current={current || undefined}>
          {label}
        </a>
      ))}
    </nav>
  );
}

/** The parts of one report, each with its own URL. */
export function Tabs(props: LinkSetProps): ReactNode {
  return <LinkSet className="tabs" {...props} />;
}

/** A filter with a few values, each a link. With one value there is nothing to choose. */
export function Choices(props: LinkSetProps): ReactNode {
  return props.links.length > 1 && <LinkSet className="choices" {...props} />;
}
