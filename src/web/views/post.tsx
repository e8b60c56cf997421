import { capitalize, listNames } from "../../account/phrases.ts";
import { DEFAULT_PROTOCOL, protocolOf, PROTOCOLS } from "../../core/protocols/index.ts";
import { type Ok, useConnection } from "../api.ts";
import { Choice, Choices, Field, Form, linesOf } from "../parts/form.tsx";
import { Empty, Heading } from "../parts/states.tsx";
import { bulletinHref, go } from "../route.ts";

export function PostView({ overview, parentId }: { overview: Ok<"overview">; parentId: string | undefined }) {
  const { api, done } = useConnection();
  const { agents, groups, boards } = overview;
  if (api.readOnly)
    return <Empty title="This tab can only read">To post, use the dashboard of bulletin serve.</Empty>;

  async function post(values: FormData) {
    const result = await api.call("post", {
      ...Object.fromEntries(values),
      options: linesOf(values, "options"),
      parentId,
    });
    if (result.status === "error") return result.message;
    done(result.duplicate ? "That was already posted, and is still open." : result.message);
    go(bulletinHref(result.bulletinId));
    return undefined;
  }

  const known = [...groups, ...agents];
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
          <Field label="Question" hint="In one line.">
            <input name="topic" required />
          </Field>
          <Field label="Proposal" hint="Markdown. Subscribers see nothing else, so give every fact.">
            <textarea name="body" rows={7} required />
          </Field>
          <Field
            label="Subscribers"
            hint={`With commas between. ${known.length > 0 ? `* for everyone, or: ${listNames(known, 12)}.` : ""}`}
          >
            <input name="subscribers" autocapitalize="none" required />
          </Field>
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
          <Field label="Options" hint="Optional. 2 to 10 alternatives, one a line.">
            <textarea name="options" rows={2} />
          </Field>
          <div class="choices">
            <Field label="Board">
              <select name="board">
                {parentId && <option value="">The parent's if that is private, or else general</option>}
                {boards.map((name) => (
                  <option key={name}>{name}</option>
                ))}
              </select>
            </Field>
            <Field label="Time for each round" hint="Such as 10m or 2h.">
              <input name="roundTimeout" placeholder="The board's default" />
            </Field>
          </div>
          <Choice
            type="checkbox"
            name="urgent"
            label="Urgent"
            hint="Wakes busy agents too, with a short deadline."
          />
        </Form>
      </div>
    </div>
  );
}
