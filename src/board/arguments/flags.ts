import type { Fields } from "./arguments.ts";
import type { Field } from "./fields.ts";

export type Flag = Field<unknown> & { name: string; flag: string; placeholder: string };

export const uncapitalize = (text: string): string => text.replace(/^./, (letter) => letter.toLowerCase());

function choosePlaceholder(flag: string, { input, schema }: Field<unknown>): string {
  if (schema.type === "integer") return "n";
  if (input === "word") return flag;
  return input === "duration" || input === "names" ? input : "text";
}

/** The arguments that a person can type, as the command line and chat both name them. */
export const listFlags = (fields: Fields): Flag[] =>
  Object.entries(fields)
    .filter(([, { input }]) => input !== "none")
    .map(([name, field]) => {
      const flag = field.flag ?? name.replace(/[A-Z]/g, "-$&").toLowerCase();
      return { placeholder: choosePlaceholder(flag, field), ...field, name, flag };
    });
