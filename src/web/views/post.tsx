import { capitalize, listNames } from "../../account/phrases.ts";
import { postFields } from "../../board/operations/post-fields.ts";
import { DEFAULT_PROTOCOL, protocolOf, PROTOCOLS } from "../../core/protocols/index.ts";
import { type Ok, useConnection } from "../api.ts";
import { DeclaredFields, readForm } from "../parts/declared-fields.tsx";
import { Choice, Choices, Field, Form } from "../parts/form.tsx";
import { Empty, Heading } from "../parts/states.tsx";
import { bulletinHref, go } from "../route.ts";

export function PostView({ overview, parentId }: { overview: Ok<"overview">; parentId: string | undefined }) {
  const { api, done } = useConnection();
  const { agents, groups, boards } = overview;
  if (api.readOnly)
    return <Empty title="This tab can only read">To post, use the dashboard of bulletin serve.</Empty>;

  async function post(values: FormData) {
    const result = await api.call("post", { ...readForm(postFields, values), parentId });
    if (result.status === "error") return result.message;
    done(result.duplicate ? "That was already posted, and is still open." : result.message);
    go(bulletinHref(result.bulletinId));
    return undefined;
  }

  const known = [...groups, ...agents];
  const hint = `With commas between. ${known.length > 0 ? `* for everyone, or: ${listNames(known, 12)}.` : ""}`;
  const fields = { ...postFields, subscribers: { ...postFields.subscribers, hint } };
  const custom = {
    protocol: (
      <Choices legend="Protocol">
        {PROTOCOLS.map((name) => (
          <Choice
            key={name}
            type="radio"
            name="protocol"
            value={name}
            label={name === "fyi" ? "FYI" : capitalize(name)}
            hint={`${capitalize(protocolOf({ protocol: name }).purpose)}.`}
            chosen={name === DEFAULT_PROTOCOL}
          />
        ))}
      </Choices>
    ),
    board: (
      <Field label="Board">
        <select name="board">
          {parentId && <option value="">The parent's if that is private, or else general</option>}
          {boards.map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      </Field>
    ),
  };
  return (
    <div class="narrow">
      <Heading
        title="Post a bulletin"
        lead={
          parentId
            ? `It follows from ${parentId}.`
            : "Each subscriber is woken once a round, at the cost of a model call."
        }
      />
      <div class="card padded">
        <Form submit={post} label="Post the bulletin">
          <DeclaredFields fields={fields} custom={custom} />
        </Form>
      </div>
    </div>
  );
}
