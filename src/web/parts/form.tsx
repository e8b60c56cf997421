import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { useConnection } from "../api.ts";
import { type Draft, DraftContext, useTyped } from "../drafts.ts";

export const textOf = (values: FormData, name: string): string => String(values.get(name) ?? "");

export const Field = (props: { label: string; hint?: string; children: ComponentChildren }) => (
  <label class="field">
    <span>
      {props.label} {props.hint && <small>{props.hint}</small>}
    </span>
    {props.children}
  </label>
);

interface ChoiceProps {
  type: "radio" | "checkbox";
  name: string;
  value?: string;
  label: string;
  hint?: string;
  chosen?: boolean;
}

export function Choice({ type, name, value = "true", label, hint, chosen = false }: ChoiceProps) {
  const shared = { name, value, checked: useTyped()[name]?.includes(value) ?? chosen };
  return (
    <label class="choice">
      {type === "radio" ? <input type="radio" {...shared} required /> : <input type="checkbox" {...shared} />}
      <span>
        {label} {hint && <small>{hint}</small>}
      </span>
    </label>
  );
}

export function Select({
  name,
  options,
  required = false,
}: {
  name: string;
  options: [value: string, label: string][];
  required?: boolean;
}) {
  return (
    <select name={name} required={required} value={useTyped()[name]?.[0] ?? options[0]?.[0]}>
      {options.map(([value, label]) => (
        <option key={value} value={value}>
          {label}
        </option>
      ))}
    </select>
  );
}

export const Choices = ({ legend, children }: { legend: string; children: ComponentChildren }) => (
  <fieldset>
    <legend>{legend}</legend>
    <div class="choices">{children}</div>
  </fieldset>
);

interface FormProps {
  label: string;
  /** Gives what went wrong, if anything did. What was typed then stays in place. */
  submit(values: FormData): Promise<ComponentChildren>;
  cancel?(): void;
  /** Keeps what is typed. The controls show what it holds. */
  draft?: Draft;
  children?: ComponentChildren;
}

export function Form({ label, submit, cancel, draft, children }: FormProps) {
  const [busy, setBusy] = useState(false);
  const [problem, setProblem] = useState<ComponentChildren>();
  const alert = useRef<HTMLDivElement>(null);
  useEffect(() => void alert.current?.scrollIntoView({ block: "nearest" }), [problem]);

  async function send(form: HTMLFormElement): Promise<void> {
    setBusy(true);
    setProblem(await submit(new FormData(form)));
    setBusy(false);
  }
  /** Hidden controls say what the typing was based on, so they are kept with it. */
  function keep(form: HTMLFormElement, control: HTMLInputElement): void {
    const values = new FormData(form);
    const kept = [control, ...form.querySelectorAll<HTMLInputElement>("[type=hidden]")];
    draft?.change(Object.fromEntries(kept.map(({ name }) => [name, values.getAll(name).map(String)])));
  }
  return (
    <form
      class="form"
      onInput={(event) => keep(event.currentTarget, event.target as HTMLInputElement)}
      onSubmit={(event) => {
        event.preventDefault();
        if (!busy) void send(event.currentTarget);
      }}
    >
      {draft?.restored && (
        <p class="callout active">
          This is what you typed earlier.
          <button class="link" type="button" onClick={draft.discard}>
            Discard it
          </button>
        </p>
      )}
      <DraftContext.Provider value={draft}>{children}</DraftContext.Provider>
      {draft?.unsaved && (
        <p class="callout warn" role="status">
          This browser has no room to keep this draft, so send it before you leave the form.
        </p>
      )}
      {problem && (
        <div class="problem" role="alert" ref={alert}>
          {problem}
        </div>
      )}
      <div class="buttons">
        <button class="button primary" type="submit" aria-disabled={busy}>
          {label}
        </button>
        {cancel && !busy && (
          <button class="button" type="button" onClick={cancel}>
            Cancel
          </button>
        )}
        {cancel && busy && <span class="muted">Sent. Waiting for the board…</span>}
      </div>
    </form>
  );
}

/** An act that needs no further words from the operator. */
export function ActButton({
  name,
  args,
  children,
}: {
  name: "pause" | "resume" | "resend";
  args?: object;
  children: ComponentChildren;
}) {
  const { api, report } = useConnection();
  if (api.readOnly) return null;
  async function send(): Promise<void> {
    const result = await api.call(name, args);
    if (result.status === "error" || "warning" in result) report("", result.message);
    else report(result.message);
  }
  return (
    <button class="button" type="button" onClick={send}>
      {children}
    </button>
  );
}

interface FilterProps {
  label: string;
  value: string | undefined;
  /** By value; the empty value is "no filter". */
  options: [value: string, label: string][];
  pick(value: string): void;
}

export function Filter({ label, value = "", options, pick }: FilterProps) {
  // A typed URL can name a value that the list lacks, and the control must still tell the truth.
  const all = options.some(([each]) => each === value) ? options : [...options, [value, value]];
  return (
    <select aria-label={label} value={value} onChange={(event) => pick(event.currentTarget.value)}>
      {all.map(([each, text]) => (
        <option key={each} value={each}>
          {text}
        </option>
      ))}
    </select>
  );
}

export const anyOf = (
  any: string,
  names: readonly string[],
  label = (name: string) => name,
): [string, string][] => [["", any], ...names.map((name): [string, string] => [name, label(name)])];
