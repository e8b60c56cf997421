import { useContext, useEffect, useMemo, useRef, useState } from "preact/hooks";
import { listNames } from "../../account/phrases.ts";
import {
  checkAttachedSize,
  decodeAttachment,
  MAX_ATTACHED_BYTES,
  refuseLargeFile,
} from "../../board/arguments/attachments.ts";
import { messageOf } from "../../common/errors.ts";
import type { Attachment } from "../../core/attachments.ts";
import { DraftContext, useTyped } from "../drafts.ts";

async function readFile(file: File) {
  if (file.size > MAX_ATTACHED_BYTES) throw refuseLargeFile(file.name);
  return decodeAttachment(file.name, new Uint8Array(await file.arrayBuffer()));
}

/**
 * Gives its form the chosen files as JSON, and keeps them in the form's draft. The form cannot be sent while one is
 * unread or is not text.
 */
export function FilePicker({ name }: { name: string }) {
  const draft = useContext(DraftContext);
  const json = useTyped()[name]?.[0] ?? "";
  const names = useMemo(() => (JSON.parse(json || "[]") as Attachment[]).map((file) => file.name), [json]);
  const picker = useRef<HTMLInputElement>(null);
  const [picked, setPicked] = useState(false);
  const keep = (value: string) => draft?.change({ [name]: [value] });
  useEffect(() => {
    if (json || !picker.current) return;
    picker.current.value = "";
    picker.current.setCustomValidity("");
  }, [json]);

  async function read(input: HTMLInputElement): Promise<void> {
    const { files } = input;
    setPicked(true);
    input.setCustomValidity("The files are still being read.");
    try {
      const attachments = await Promise.all([...(files ?? [])].map(readFile));
      // Before they are kept, since local storage is small.
      checkAttachedSize(attachments, "Choose fewer files.");
      keep(attachments.length > 0 ? JSON.stringify(attachments) : "");
      input.setCustomValidity("");
    } catch (error) {
      input.setCustomValidity(messageOf(error));
      input.reportValidity();
    }
  }
  return (
    <>
      <input ref={picker} type="file" multiple onChange={({ currentTarget }) => void read(currentTarget)} />
      <input type="hidden" name={name} value={json} />
      {/* A page cannot put files back into the control, which would say that there are none. */}
      {json && !picked && (
        <span class="notice active">
          <bdi>Still attached: {listNames(names)}.</bdi>
          <button class="link" type="button" onClick={() => keep("")}>
            Remove
          </button>
        </span>
      )}
    </>
  );
}
