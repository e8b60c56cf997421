import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { FullBulletin } from "../../board/operations/results.ts";
import { keyOf } from "../../core/bulletin.ts";
import { fullOf, type Ok, useConnection } from "../api.ts";
import { DeclaredFields, readForm } from "../parts/declared-fields.tsx";
import { Form } from "../parts/form.tsx";
import { Answer } from "../views/bulletin/answers.tsx";
import { Revisions } from "../views/bulletin/revisions.tsx";
import { rankOf } from "../views/bulletin/stages.ts";
import type { Act } from "./acts.tsx";

interface ChangesProps {
  seen: FullBulletin;
  fresh: FullBulletin;
  changes: Ok<"timeline">["changes"];
}

function Changes({ seen, fresh, changes }: ChangesProps) {
  const read = new Set([...seen.responses, ...seen.critiques].map(keyOf));
  const answers = [...fresh.responses, ...fresh.critiques]
    .filter((answer) => !read.has(keyOf(answer)))
    .toSorted((a, b) => rankOf(a) - rankOf(b));
  const events = changes
    .filter(({ version }) => version > seen.version && version <= fresh.version)
    .flatMap((change) => change.events);
  return (
    <>
      <strong>Nothing was done: the bulletin changed after you opened this form.</strong>
      <ul class="changes">
        {events.map(({ text }, index) => (
          <li key={index}>{text}</li>
        ))}
      </ul>
      {fresh.revision > seen.revision && (
        <Revisions revisions={fresh.record.revisions.slice(seen.revision - 1)} />
      )}
      {answers.length > 0 && (
        <ul class="card answers">
          {answers.map((answer) => (
            <Answer key={keyOf(answer)} answer={answer} />
          ))}
        </ul>
      )}
      {fresh.status === "open" && <span>If you still mean it, send it again.</span>}
    </>
  );
}

interface ActDialogProps {
  act: Act;
  bulletin: FullBulletin;
  /** Gets the bulletin as it stood just after the attempt. */
  reread(bulletin: FullBulletin): void;
  closed(): void;
}

export function ActDialog({ act, bulletin, reread, closed }: ActDialogProps) {
  const { api, done } = useConnection();
  const dialog = useRef<HTMLDialogElement>(null);
  // The page behind goes on updating. The act is made on what the operator had read.
  const [seen, setSeen] = useState(bulletin);
  const close = (): void => dialog.current?.close();
  useLayoutEffect(() => dialog.current?.showModal(), []);

  async function submit(values: FormData) {
    const { id: bulletinId, version, revision } = seen;
    const args = {
      ...readForm(act.fields, values),
      ...act.fixed,
      ...("revision" in act.fields && { revision }),
    };
    const result = await api.call(act.operation, { ...args, bulletinId, version });
    // The act may have arrived and only its reply been lost. Sending it again is safe.
    if (result.status === "error" && result.code === "unreachable") return result.message;
    const listing = await api.call("list", { bulletinId });
    const fresh = listing.status === "ok" ? fullOf(listing) : undefined;
    // Before the form closes, or a quick second act would be refused for not having seen the first.
    if (fresh) reread(fresh);
    if (result.status === "ok") {
      done(act.done);
      close();
      return undefined;
    }
    const timeline = await api.call("timeline", { bulletinId });
    if (!fresh || fresh.version === version || timeline.status === "error") return result.message;
    setSeen(fresh);
    return <Changes seen={seen} fresh={fresh} changes={timeline.changes} />;
  }

  return (
    <dialog ref={dialog} aria-labelledby="act-title" onClose={closed}>
      <h2 id="act-title">{act.title}</h2>
      <p class="muted" dir="auto">
        {seen.topic}
      </p>
      <Form submit={submit} label={act.confirm} cancel={close}>
        {act.explain && <p>{act.explain(seen)}</p>}
        {act.Fields ? <act.Fields bulletin={seen} /> : <DeclaredFields fields={act.fields} />}
      </Form>
    </dialog>
  );
}
