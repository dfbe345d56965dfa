"use client";

import { unstable_rethrow } from "next/navigation";
import { useActionState, useEffect, useState, useTransition, type ReactNode, type SubmitEvent } from "react";
import { Notice, type Tone } from "./content.tsx";

export interface ActionResult {
  readonly tone: Tone;
  readonly message: string;
  /** Text to copy or read closely, such as a one-time link or a digest. */
  readonly detail?: string;
  /** A file to save, such as one-time links. */
  readonly file?: { readonly name: string; readonly href: string };
  /** The page to go on to. */
  readonly next?: string;
}

export type FormAction = (previous: ActionResult | null, form: FormData) => Promise<ActionResult>;

interface ActionFormProps {
  readonly action: FormAction;
  readonly submit: string;
  readonly variant?: "primary" | "danger";
  /** Sent with the form, such as the id of what it acts on. */
  readonly values?: Readonly<Record<string, string>>;
  readonly children?: ReactNode;
}

const NETWORK_FAILURE: ActionResult = {
  tone: "problem",
  message:
    "No answer came from the server, so this may not have gone through. What you entered is still here. Check your connection and try again.",
};

/** A form that calls a server action and shows its result. */
export function ActionForm({ action, submit, variant, values = {}, children }: ActionFormProps): ReactNode {
  // `dispatch` serves a browser without JavaScript. Its errors would replace the page, so others call `action` directly.
  const [postedResult, dispatch] = useActionState(action, null);
  const [result, setResult] = useState(postedResult);
  const [pending, startTransition] = useTransition();
  const busy = pending || result?.next != null;

  useEffect(() => {
    if (result?.next) location.assign(result.next);
  }, [result]);

  // React clears a form after its action, which would lose what was typed when the server rejects it.
  function submitKeepingInput(event: SubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    if (busy) return;
    startTransition(async () => {
      try {
        setResult(await action(result, form));
      } catch (error) {
        unstable_rethrow(error);
        setResult(NETWORK_FAILURE);
      }
    });
  }

  return (
    <form className={children ? "stack" : "stack tight"} action={dispatch} onSubmit={submitKeepingInput}>
      {Object.entries(values).map(([name, value]) => (
        <input key={name} type="hidden" name={name} value={value} />
      ))}
      {children}
      <div>
        <button className={`button ${variant ?? ""}`} aria-busy={busy}>
          {submit}
        </button>
      </div>
      <div role="status">
        {result && !pending && (
          <Notice tone={result.tone}>
            {result.message} {result.next && <a href={result.next}>Continue</a>}
            {result.file && (
              <a href={result.file.href} download={result.file.name}>
                Download {result.file.name}
              </a>
            )}
            {result.detail && (
              <p>
                <code>{result.detail}</code>
              </p>
            )}
          </Notice>
        )}
      </div>
    </form>
  );
}
