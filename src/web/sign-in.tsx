import { useEffect, useMemo, useState } from "preact/hooks";
import { App } from "./app.tsx";
import { setAuthor } from "./drafts.ts";
import { Field, Form, textOf } from "./parts/form.tsx";
import { Logo } from "./parts/icon.tsx";
import { hrefOf, useRoute } from "./route.ts";
import { forgetToken, keepToken, readToken, redeem, serverApi } from "./server-api.ts";

const REFUSALS: Record<string, string> = {
  unauthorized: "That token is unknown, expired or revoked. Make another with the command above.",
  forbidden: "Only an operator can sign in here, and that token is an agent's.",
};

function SignIn({ problem, accept }: { problem: string | undefined; accept(token: string): Promise<void> }) {
  async function check(values: FormData) {
    const token = textOf(values, "token").trim();
    if (!/^[\x21-\x7e]+$/.test(token))
      return "That is not a token. Paste the whole of one, and nothing else.";
    const result = await serverApi(token, () => undefined).call("overview");
    if (result.status === "error") return REFUSALS[result.code] ?? result.message;
    await accept(token);
    return undefined;
  }
  return (
    <main class="sign-in card">
      <Logo />
      <h1>Sign in to the board</h1>
      {problem && (
        <p class="callout warn" role="alert">
          {problem}
        </p>
      )}
      <p class="muted">
        Open the link that <code>bulletin serve</code> prints, or paste an operator's token from{" "}
        <code>bulletin token create --operator NAME</code>.
      </p>
      <Form submit={check} label="Sign in">
        <Field label="Operator token">
          <input name="token" type="password" autocomplete="off" required />
        </Field>
      </Form>
    </main>
  );
}

export function SignedIn() {
  const { path, params } = useRoute();
  const code = path === "sign-in" ? (params.code ?? "") : undefined;
  const [token, setToken] = useState(readToken);
  const [problem, setProblem] = useState<string>();

  async function accept(next: string): Promise<void> {
    setAuthor(await serverApi(next, () => undefined).session?.readName());
    keepToken(next);
    setToken(next);
    setProblem(undefined);
  }
  function end(ended: string, why?: string): void {
    forgetToken(ended);
    setToken(readToken());
    setProblem(why);
  }

  // Another tab signed in or out.
  useEffect(() => {
    const follow = (): void => setToken(readToken());
    addEventListener("storage", follow);
    return () => removeEventListener("storage", follow);
  }, []);

  useEffect(() => {
    if (code === undefined) return;
    void redeem(code).then(async (result) => {
      if (result.status === "ok") await accept(result.token);
      else setProblem(result.message);
      location.replace(hrefOf(""));
    });
  }, [code]);

  const api = useMemo(() => (token ? serverApi(token, (why) => end(token, why)) : null), [token]);
  if (code !== undefined) return null;
  return api ? <App key={token} api={api} /> : <SignIn problem={problem} accept={accept} />;
}
