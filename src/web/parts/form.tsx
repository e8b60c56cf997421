import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { OperationName } from "../../board/call.ts";
import { useConnection } from "../api.ts";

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
  onPick?(): void;
}

export const Choice = ({ type, name, value = "true", label, hint, chosen = false, onPick }: ChoiceProps) => (
  <label class="choice">
    {type === "radio" ? (
      <input type="radio" name={name} value={value} defaultChecked={chosen} required onChange={onPick} />
    ) : (
      <input type="checkbox" name={name} value={value} defaultChecked={chosen} />
    )}
    <span>
      {label} {hint && <small>{hint}</small>}
    </span>
  </label>
);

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
  children?: ComponentChildren;
}

export function Form({ label, submit, cancel, children }: FormProps) {
  const [busy, setBusy] = useState(false);
  const [problem, setProblem] = useState<ComponentChildren>();
  async function send(form: HTMLFormElement): Promise<void> {
    setBusy(true);
    setProblem(await submit(new FormData(form)));
    setBusy(false);
  }
  return (
    <form
      class="form"
      onSubmit={(event) => {
        event.preventDefault();
        if (!busy) void send(event.currentTarget);
      }}
    >
      {children}
      {problem && (
        <div class="problem" role="alert">
          {problem}
        </div>
      )}
      <div class="buttons">
        <button class="button primary" type="submit" aria-disabled={busy}>
          {label}
        </button>
        {cancel && (
          <button class="button" type="button" onClick={cancel}>
            Cancel
          </button>
        )}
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
  name: OperationName;
  args?: object;
  children: ComponentChildren;
}) {
  const { api, done } = useConnection();
  if (api.readOnly) return null;
  return (
    <button class="button" type="button" onClick={async () => done((await api.call(name, args)).message)}>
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

export const anyOf = (any: string, names: readonly string[]): [string, string][] => [
  ["", any],
  ...names.map((name): [string, string] => [name, name]),
];
