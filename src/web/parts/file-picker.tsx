import { useState } from "preact/hooks";
import { decodeAttachment, MAX_ATTACHED_BYTES, refuseLargeFile } from "../../board/arguments/attachments.ts";
import { messageOf } from "../../common/errors.ts";

async function readFile(file: File) {
  if (file.size > MAX_ATTACHED_BYTES) throw refuseLargeFile(file.name);
  return decodeAttachment(file.name, new Uint8Array(await file.arrayBuffer()));
}

/** Gives its form the chosen files as JSON. The form cannot be sent while one is unread or is not text. */
export function FilePicker({ name }: { name: string }) {
  const [json, setJson] = useState("");
  async function read(input: HTMLInputElement): Promise<void> {
    const { files } = input;
    input.setCustomValidity("The files are still being read.");
    try {
      const attachments = await Promise.all([...(files ?? [])].map(readFile));
      setJson(JSON.stringify(attachments));
      input.setCustomValidity("");
    } catch (error) {
      input.setCustomValidity(messageOf(error));
      input.reportValidity();
    }
  }
  return (
    <>
      <input type="file" multiple onChange={({ currentTarget }) => void read(currentTarget)} />
      <input type="hidden" name={name} value={json} />
    </>
  );
}
