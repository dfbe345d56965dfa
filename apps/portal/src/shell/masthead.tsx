import type { ReactNode } from "react";

export function Masthead({ children }: { children?: ReactNode }): ReactNode {
  return (
    <header className="masthead">
      <a className="skip-link" href="#content">
        Skip to the content
      </a>
      <div>
        <a className="brand" href="/">
          <svg width="26" height="18" viewBox="0 0 26 18" aria-hidden="true">
            <path d="M2 4v10M2 9h22M24 4v10" stroke="currentColor" strokeWidth="2" strokeLinecap="round" />
            <circle cx="15" cy="9" r="4.5" fill="#f2d27a" />
          </svg>
          Chalkline
        </a>
        {children}
      </div>
    </header>
  );
}
