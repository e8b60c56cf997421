import { type ComponentChildren, Fragment } from "preact";
import { useContext, useMemo, useState } from "preact/hooks";
import type { Fields } from "../../board/arguments/arguments.ts";
import {
  checkAttachedSize,
  decodeAttachment,
  MAX_ATTACHED_BYTES,
  refuseLargeFile,
} from "../../board/arguments/attachments.ts";
import { type Field as Declaration, readField } from "../../board/arguments/fields.ts";
import type { Failure } from "../../board/operation.ts";
import { BulletinError, messageOf } from "../../common/errors.ts";
import type { Attachment } from "../../core/text-key.ts";
import { DraftContext, useTyped } from "../drafts.ts";
import { anyOf, Choice, Field, Select, textOf } from "./form.tsx";

async function readFile(file: File) {
  if (file.size > MAX_ATTACHED_BYTES) throw refuseLargeFile(file.name);
  return decodeAttachment(file.name, new Uint8Array(await file.arrayBuffer()));
}

/**
 * Gives its form the chosen files as JSON, and keeps them in the form's draft. Each choice adds to the last, and a file
 * of the same name is a newer version. The form cannot be sent while one is unread.
 */
function FilePicker({ name }: { name: string }) {
  const draft = useContext(DraftContext);
  const json = useTyped()[name]?.[0] ?? "";
  const files = useMemo(() => JSON.parse(json || "[]") as Attachment[], [json]);
  const [problem, setProblem] = useState<string>();
  const keep = (kept: Attachment[]) =>
    draft?.change({ [name]: [kept.length > 0 ? JSON.stringify(kept) : ""] });

  async function add(input: HTMLInputElement): Promise<void> {
    input.setCustomValidity("The files are still being read.");
    try {
      const added = await Promise.all([...(input.files ?? [])].map(readFile));
      const all = [...new Map([...files, ...added].map((file) => [file.name, file])).values()];
      // Check the size before the draft keeps the files, since local storage is small.
      checkAttachedSize(all, "Choose fewer files.");
      keep(all);
      setProblem(undefined);
    } catch (error) {
      setProblem(`Nothing was added. ${messageOf(error)}`);
    }
    input.value = "";
    input.setCustomValidity("");
  }
  return (
    <>
      <input class="picker" type="file" multiple onChange={({ currentTarget }) => void add(currentTarget)} />
      <input type="hidden" name={name} value={json} />
      {files.map((file) => (
        <span key={file.name} class="callout active picked">
          <bdi>{file.name}</bdi>
          <button
            class="link"
            type="button"
            aria-label={`Remove ${file.name}`}
            onClick={() => keep(files.filter((each) => each !== file))}
          >
            Remove
          </button>
        </span>
      ))}
      {problem && (
        <span class="callout bad picked" role="alert">
          {problem}
        </span>
      )}
    </>
  );
}

function Control({ name, field, initial }: { name: string; field: Declaration<unknown>; initial?: string }) {
  const { input, schema, label, hint = schema.description } = field;
  const value = useTyped()[name]?.[0] ?? initial ?? "";
  if (!label) return null;
  if (input === "switch") return <Choice type="checkbox" name={name} label={label} hint={hint} />;
  // To the board a blank means "leave it as it is", so a text that is there cannot be cleared.
  const required = field.required || Boolean(initial);
  const shared = { name, required, value };
  return (
    <Field label={label} hint={required ? hint : `Optional. ${hint}`}>
      {schema.enum ? (
        <Select name={name} required={required} options={anyOf("", schema.enum)} />
      ) : input === "files" ? (
        <FilePicker name={name} />
      ) : ["text", "document", "items"].includes(input) ? (
        <textarea {...shared} rows={input === "document" ? 7 : 3} />
      ) : (
        <input {...shared} autocapitalize={input === "line" ? undefined : "none"} />
      )}
    </Field>
  );
}

interface DeclaredFieldsProps {
  fields: Fields;
  initial?: Record<string, string>;
  /** Controls that need the board's own data, each in place of the argument's usual one. */
  custom?: Record<string, ComponentChildren>;
}

/** A control for each argument that has a label. */
export const DeclaredFields = ({ fields, initial = {}, custom = {} }: DeclaredFieldsProps) => (
  <>
    {Object.entries(fields).map(([name, field]) => (
      <Fragment key={name}>
        {name in custom ? custom[name] : <Control name={name} field={field} initial={initial[name]} />}
      </Fragment>
    ))}
  </>
);

export function readForm(fields: Fields, values: FormData): object {
  const given = Object.entries(fields).filter(([name]) => values.has(name));
  return Object.fromEntries(
    given.map(([name, { input }]) => {
      if (input === "names") return [name, values.getAll(name)];
      const typed = textOf(values, name);
      return [name, input === "items" ? typed.split("\n").filter((line) => line.trim()) : typed];
    }),
  );
}

/**
 * The board's refusal of `args`, with an argument called what the form calls it. To learn which one was
 * refused, each is read again here, under its label.
 */
export function explainFailure(
  { code, message }: Failure,
  fields: Fields,
  args: Record<string, unknown>,
): string {
  for (const [name, field] of Object.entries(fields)) {
    if (!field.label) continue;
    const label = `“${field.label}”`;
    try {
      readField(field, args[name], label);
    } catch (error) {
      if (!(error instanceof BulletinError)) throw error;
      if (error.code !== code) continue;
      return code === "missing_argument" ? `${label} cannot be left empty.` : error.message;
    }
  }
  return message;
}
