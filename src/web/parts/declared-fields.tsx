import { type ComponentChildren, Fragment } from "preact";
import type { Fields } from "../../board/arguments/arguments.ts";
import type { Field as Declaration } from "../../board/arguments/fields.ts";
import { useTyped } from "../drafts.ts";
import { FilePicker } from "./file-picker.tsx";
import { anyOf, Choice, Field, Select, textOf } from "./form.tsx";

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
