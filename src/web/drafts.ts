import { createContext } from "preact";
import { useContext, useState } from "preact/hooks";

// In local storage, so that a draft outlives its tab: a new sign-in link opens another.
const PREFIX = "bulletin-draft ";

/** The values of each control that has been touched, by its name. */
export type Typed = Record<string, string[] | undefined>;

export interface Draft {
  typed: Typed;
  /** Whether the draft was begun before this form opened. */
  restored: boolean;
  /** The browser would not store the last change, so only this page holds it. */
  unsaved: boolean;
  change(values: Typed): void;
  discard(): void;
}

export const hasDraft = (key: string): boolean => localStorage.getItem(PREFIX + key) !== null;

export function discardDrafts(): void {
  for (const key of Object.keys(localStorage)) if (key.startsWith(PREFIX)) localStorage.removeItem(key);
}

/** False if the storage is full, as a few drafts with attachments can make it. */
function save(key: string, typed: Typed): boolean {
  try {
    localStorage.setItem(PREFIX + key, JSON.stringify(typed));
    return true;
  } catch {
    return false;
  }
}

/** What has been typed into one form. It is kept until it is discarded. */
export function useDraft(key: string): Draft {
  const [state, setState] = useState(() => ({
    typed: JSON.parse(localStorage.getItem(PREFIX + key) ?? "{}") as Typed,
    restored: hasDraft(key),
    unsaved: false,
  }));
  return {
    ...state,
    change: (values) =>
      setState((old) => {
        const typed = { ...old.typed, ...values };
        return { ...old, typed, unsaved: !save(key, typed) };
      }),
    discard() {
      localStorage.removeItem(PREFIX + key);
      setState({ typed: {}, restored: false, unsaved: false });
    },
  };
}

export const DraftContext = createContext<Draft | undefined>(undefined);

/** What the form around this control holds. */
export const useTyped = (): Typed => useContext(DraftContext)?.typed ?? {};
