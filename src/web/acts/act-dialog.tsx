import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { FullBulletin } from "../../board/operations/results.ts";
import { answerKeyOf } from "../../core/bulletin.ts";
import { fullOf, type Ok, useConnection } from "../api.ts";
import { useDraft } from "../drafts.ts";
import { DeclaredFields, explainFailure, readForm } from "../parts/declared-fields.tsx";
import { Form } from "../parts/form.tsx";
import { Answer } from "../views/bulletin/answers.tsx";
import { RevisionDiff } from "../views/bulletin/revisions.tsx";
import { rankOf } from "../views/bulletin/grid.tsx";
import { type ActForm, toDraftKey } from "./acts.tsx";

interface ChangesProps {
  seen: FullBulletin;
  fresh: FullBulletin;
  changes: Ok<"timeline">["changes"];
  /** An earlier attempt got no reply, so the changes may be its own. */
  resent: boolean;
}

const CHANGED_SINCE_SENT =
  "The bulletin has changed, perhaps by your earlier attempt, so nothing more was done.";

function Changes({ seen, fresh, changes, resent }: ChangesProps) {
  const read = new Set([...seen.responses, ...seen.critiques].map(answerKeyOf));
  const answers = [...fresh.responses, ...fresh.critiques]
    .filter((answer) => !read.has(answerKeyOf(answer)))
    .toSorted((a, b) => rankOf(a) - rankOf(b));
  const [before, after] = [seen, fresh].map(({ record }) => record.revisions.at(-1));
  const events = changes
    .filter(({ version }) => version > seen.version && version <= fresh.version)
    .flatMap((change) => change.events);
  return (
    <>
      <strong>
        {resent ? CHANGED_SINCE_SENT : "Nothing was done: the bulletin changed after you opened this form."}
      </strong>
      <ul class="changes">
        {events.map(({ text }, index) => (
          <li key={index}>{text}</li>
        ))}
      </ul>
      {fresh.revision > seen.revision && before && after && (
        <RevisionDiff bulletinId={fresh.id} before={before} after={after} />
      )}
      {answers.length > 0 && (
        <ul class="card answers">
          {answers.map((answer) => (
            <Answer key={answerKeyOf(answer)} answer={answer} />
          ))}
        </ul>
      )}
      {fresh.status === "open" && <span>Check the form, and send it again if you still mean it.</span>}
    </>
  );
}

interface ActDialogProps {
  act: ActForm;
  bulletin: FullBulletin;
  /** Gets the bulletin as it stood just after the attempt. */
  reread(bulletin: FullBulletin): void;
  closed(): void;
}

const REPLY_LOST = "It may have been done all the same. Sending it again is safe.";

export function ActDialog({ act, bulletin, reread, closed }: ActDialogProps) {
  const { api, report } = useConnection();
  const dialog = useRef<HTMLDialogElement>(null);
  const draft = useDraft(toDraftKey(act, bulletin.id));
  // The page behind goes on updating. The act is made on what the operator had read.
  const [seen, setSeen] = useState(bulletin);
  const [sending, setSending] = useState(false);
  const replyLost = useRef(false);
  const close = (): void => dialog.current?.close();
  useLayoutEffect(() => dialog.current?.showModal(), []);

  async function attempt(values: FormData) {
    const { id: bulletinId, version, revision } = seen;
    act.prepare?.(values, seen);
    const args = {
      ...readForm(act.fields, values),
      ...act.fixed,
      ...("revision" in act.fields && { revision }),
    };
    const result = await api.call(act.operation, { ...args, bulletinId, version });
    if (result.status === "error" && result.code === "unreachable") {
      replyLost.current = true;
      return `${result.message} ${REPLY_LOST}`;
    }
    const listing = await api.call("list", { bulletinId });
    const fresh = listing.status === "ok" ? fullOf(listing) : undefined;
    // Show the new state before the form closes, or a quick second act would be refused for not having seen the first.
    if (fresh) reread(fresh);
    if (result.status === "ok") {
      if (!result.changed) return result.done;
      draft.discard();
      report(result.done, result.warning);
      close();
      return undefined;
    }
    const timeline = await api.call("timeline", { bulletinId });
    if (!fresh || fresh.version === version || timeline.status === "error")
      return explainFailure(result, act.fields, args);
    setSeen(fresh);
    return <Changes seen={seen} fresh={fresh} changes={timeline.changes} resent={replyLost.current} />;
  }

  async function submit(values: FormData) {
    setSending(true);
    const problem = await attempt(values);
    setSending(false);
    // Back closes the form whatever it is doing.
    if (problem && !dialog.current?.open)
      report(
        "",
        typeof problem === "string"
          ? problem
          : replyLost.current
            ? CHANGED_SINCE_SENT
            : "Nothing was done: the bulletin had changed.",
      );
    return problem;
  }

  /** What has been sent cannot be called back, so the form stays to say what became of it. */
  function holdOpen(event: Event): void {
    if (sending && (!(event instanceof KeyboardEvent) || event.key === "Escape")) event.preventDefault();
  }

  return (
    <dialog
      ref={dialog}
      aria-labelledby="act-title"
      onClose={closed}
      onCancel={holdOpen}
      onKeyDown={holdOpen}
    >
      <h2 id="act-title">{act.title}</h2>
      <p class="muted" dir="auto">
        {seen.topic}
      </p>
      <Form submit={submit} label={act.confirm} cancel={close} draft={draft}>
        {act.explain && <p>{act.explain(seen)}</p>}
        {act.Fields ? <act.Fields bulletin={seen} /> : <DeclaredFields fields={act.fields} />}
      </Form>
    </dialog>
  );
}
