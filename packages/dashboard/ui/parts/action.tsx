import type { ComponentChildren, JSX } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";

interface ActionProps {
  label: string;
  question: string;
  danger?: boolean;
  /** What will happen, and any fields. */
  children: ComponentChildren;
  act: (fields: FormData) => Promise<unknown>;
}

function Confirmation({
  label,
  question,
  danger,
  children,
  act,
  onClose,
}: ActionProps & { onClose: () => void }): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  const [{ busy, error }, setProgress] = useState<{ busy?: boolean; error?: string }>({});
  useLayoutEffect(() => dialog.current?.showModal(), []);

  function submit(form: HTMLFormElement): void {
    setProgress({ busy: true });
    act(new FormData(form)).then(
      () => dialog.current?.close(),
      ({ message }: Error) => setProgress({ error: message }),
    );
  }

  return (
    <dialog ref={dialog} aria-labelledby={heading} onClose={onClose}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          submit(event.currentTarget);
        }}
      >
        <h2 id={heading}>{question}</h2>
        {children}
        {error && (
          <p class="error" role="alert">
            {error}
          </p>
        )}
        <div class="actions">
          <button type="button" onClick={() => dialog.current?.close()}>
            Cancel
          </button>
          <button class={danger ? "danger" : "primary"} disabled={busy}>
            {label}
          </button>
        </div>
      </form>
    </dialog>
  );
}

/** A button that changes the fleet, but only after it has asked. */
export function Action(props: ActionProps): JSX.Element {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <button onClick={() => setAsking(true)}>{props.label}…</button>
      {asking && <Confirmation {...props} onClose={() => setAsking(false)} />}
    </>
  );
}
