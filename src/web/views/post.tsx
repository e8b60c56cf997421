import { capitalize, listNames } from "../../account/phrases.ts";
import { postFields } from "../../board/operations/post-fields.ts";
import { DEFAULT_PROTOCOL, protocolOf, PROTOCOLS } from "../../core/protocols/index.ts";
import { type Ok, useConnection } from "../api.ts";
import { useDraft } from "../drafts.ts";
import { DeclaredFields, explainFailure, readForm } from "../parts/declared-fields.tsx";
import { anyOf, Choice, Choices, Field, Form, Select } from "../parts/form.tsx";
import { Empty, Heading } from "../parts/states.tsx";
import { bulletinHref, go } from "../route.ts";
import { labelProtocol } from "../words.ts";

interface Props {
  overview: Ok<"overview">;
  parentId: string | undefined;
}

const REPLY_LOST =
  "It may have been posted all the same. While it is open, sending it again posts no second one.";

function PostForm({ overview, parentId }: Props) {
  const { api, report } = useConnection();
  const { agents, groups, boards } = overview;
  const draft = useDraft(`post ${parentId ?? ""}`);

  async function post(values: FormData) {
    const args = { ...readForm(postFields, values), parentId };
    const result = await api.call("post", args);
    if (result.status === "error" && result.code === "unreachable") return `${result.message} ${REPLY_LOST}`;
    if (result.status === "error") return explainFailure(result, postFields, args);
    draft.discard();
    const { duplicate, unreachable } = result;
    if (duplicate) report("", result.message.split("\n\n")[0]);
    else
      report(
        "Posted.",
        unreachable.length > 0
          ? `Nothing can wake ${listNames(unreachable)}; they must look for it themselves.`
          : undefined,
      );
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
            label={labelProtocol(name)}
            hint={`${capitalize(protocolOf({ protocol: name }).purpose)}.`}
            chosen={name === DEFAULT_PROTOCOL}
          />
        ))}
      </Choices>
    ),
    board: (
      <Field label="Board">
        <Select
          name="board"
          options={anyOf("The earlier bulletin's if that is private, or else general", boards).slice(
            parentId ? 0 : 1,
          )}
        />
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
        <Form submit={post} label="Post the bulletin" draft={draft}>
          <DeclaredFields fields={fields} custom={custom} />
        </Form>
      </div>
    </div>
  );
}

export const PostView = (props: Props) =>
  useConnection().api.readOnly ? (
    <Empty title="This tab can only read">To post, use the dashboard of bulletin serve.</Empty>
  ) : (
    <PostForm {...props} />
  );
