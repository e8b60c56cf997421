import { createContext } from "preact";
import { useContext, useState } from "preact/hooks";

// A draft belongs to one operator and one tab. It is in local storage, so that another tab can take it up once its own
// has closed. An open tab holds a lock in its name, which the browser releases even after a crash.
const PREFIX = "bulletin-draft";
const AUTHOR_KEY = "bulletin-author";
const TAB_KEY = "bulletin-tab";
/** How long a page that was reloaded may take to give up its lock. */
const LOCK_MS = 1000;

let thisTab = "";
let closedTabs = new Set<string>();

const makeName = (): string => Math.random().toString(36).slice(2);

/** Says whose drafts are shown from now on. With no name, they are nobody else's. */
export const setAuthor = (name = makeName()): void => localStorage.setItem(AUTHOR_KEY, name);

const readAuthor = (): string => localStorage.getItem(AUTHOR_KEY) ?? "";

const toSlot = (key: string): string => [PREFIX, thisTab, readAuthor(), key].join("\n");

const listSlots = () =>
  Object.keys(localStorage).flatMap((slot) => {
    const [prefix, tab = "", author, key] = slot.split("\n");
    return prefix === PREFIX ? { slot, tab, author, key } : [];
  });

/** False if another tab has the name, as the one that this was duplicated from does. */
const holdName = (tab: string): Promise<boolean> =>
  new Promise((resolve) => {
    const holdForGood = () => new Promise(() => resolve(true));
    navigator.locks
      .request(tab, { signal: AbortSignal.timeout(LOCK_MS) }, holdForGood)
      .catch(() => resolve(false));
  });

async function findClosedTabs(): Promise<void> {
  const { held = [] } = isSecureContext ? await navigator.locks.query() : {};
  closedTabs = new Set(
    listSlots()
      .map(({ tab }) => tab)
      .filter((tab) => !held.some(({ name }) => name === tab)),
  );
}

/** Call it once, before any form is drawn. A page on plain HTTP has no locks, and takes every other tab for closed. */
export async function identifyTab(): Promise<void> {
  thisTab = sessionStorage.getItem(TAB_KEY) ?? makeName();
  if (isSecureContext && !(await holdName(thisTab))) await holdName((thisTab = makeName()));
  sessionStorage.setItem(TAB_KEY, thisTab);
  await findClosedTabs();
  addEventListener("focus", () => void findClosedTabs());
}

/** This tab's draft, or else one that a closed tab left. */
function findSlot(key: string): string | undefined {
  const slots = listSlots().filter((each) => each.author === readAuthor() && each.key === key);
  return (slots.find(({ tab }) => tab === thisTab) ?? slots.find(({ tab }) => closedTabs.has(tab)))?.slot;
}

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

export const hasDraft = (key: string): boolean => findSlot(key) !== undefined;

/** Those of whoever is signed in, in every tab. */
export function discardDrafts(): void {
  for (const { slot, author } of listSlots()) if (author === readAuthor()) localStorage.removeItem(slot);
}

/** False if the storage is full, as a few drafts with attachments can make it. */
function save(slot: string, typed: Typed): boolean {
  try {
    localStorage.setItem(slot, JSON.stringify(typed));
    return true;
  } catch {
    return false;
  }
}

function takeUp(key: string) {
  const [slot, found] = [toSlot(key), findSlot(key)];
  const typed = JSON.parse((found && localStorage.getItem(found)) ?? "{}") as Typed;
  if (found) localStorage.removeItem(found);
  return { slot, typed, restored: found !== undefined, unsaved: found !== undefined && !save(slot, typed) };
}

/** What has been typed into one form. It is kept until it is discarded. */
export function useDraft(key: string): Draft {
  const [{ slot, ...state }, setState] = useState(() => takeUp(key));
  return {
    ...state,
    change: (values) =>
      setState((old) => {
        const typed = { ...old.typed, ...values };
        return { ...old, typed, unsaved: !save(slot, typed) };
      }),
    discard() {
      localStorage.removeItem(slot);
      setState({ slot, typed: {}, restored: false, unsaved: false });
    },
  };
}

export const DraftContext = createContext<Draft | undefined>(undefined);

/** What the form around this control holds. */
export const useTyped = (): Typed => useContext(DraftContext)?.typed ?? {};
