import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { MAX_LIMIT } from "../board/operations/common-fields.ts";
import { type Api, type Connection, ConnectionContext, type Ok } from "./api.ts";
import { Header } from "./header.tsx";
import { followWhileVisible, type Query, useQuery } from "./live.ts";
import { ActButton } from "./parts/form.tsx";
import { Empty, Loaded } from "./parts/states.tsx";
import { ClockContext } from "./parts/time.tsx";
import { hrefOf, type Route, useRoute, useScrollAndFocus } from "./route.ts";
import { BoardView } from "./views/board.tsx";
import { BulletinView } from "./views/bulletin/bulletin.tsx";
import { InsightsView } from "./views/insights/insights.tsx";
import { NeedsYouView } from "./views/needs-you/needs-you.tsx";
import { PostView } from "./views/post.tsx";

const TOAST_MS = 6000;

function View({ route: { path, params }, overview }: { route: Route; overview: Query<Ok<"overview">> }) {
  const boards = overview.data?.boards ?? [];
  switch (path) {
    case "":
      return <Loaded query={overview}>{(data) => <NeedsYouView overview={data} />}</Loaded>;
    case "board":
      return <BoardView params={params} boards={boards} agents={overview.data?.agents ?? []} />;
    case "bulletin":
      return <BulletinView key={params.id} id={params.id || "none"} />;
    case "insights":
      return <InsightsView params={params} boards={boards} />;
    case "new":
      return (
        <Loaded query={overview}>
          {(data) => <PostView key={params.parent} overview={data} parentId={params.parent} />}
        </Loaded>
      );
    default:
      return (
        <Empty title="There is no such page">
          <a href={hrefOf("")}>See what needs you</a>
        </Empty>
      );
  }
}

function Page() {
  const route = useRoute();
  const overview = useQuery("overview", route.path === "" && route.params.all ? { limit: MAX_LIMIT } : {}, {
    lingers: true,
  });
  const { data, failure } = overview;
  const main = useRef<HTMLElement>(null);
  useScrollAndFocus(route, main);
  // Deadlines are the server's, and this device's clock may differ.
  const skewMs = useMemo(() => (data ? Date.parse(data.now) - Date.now() : 0), [data]);

  return (
    <ClockContext.Provider value={skewMs}>
      <button class="skip button" type="button" onClick={() => main.current?.focus()}>
        Skip to the content
      </button>
      <Header path={route.path} overview={overview} />
      <main ref={main} tabIndex={-1}>
        {data && failure && (
          <p class="callout bad" role="alert">
            {failure.message} What you see may be out of date; this page keeps trying.
          </p>
        )}
        {data?.paused && (
          <div class="callout warn">
            <span>
              <strong>Wakes are paused.</strong> Deadlines keep running.
            </span>
            <ActButton name="resume">Resume wakes</ActButton>
          </div>
        )}
        <View route={route} overview={overview} />
      </main>
    </ClockContext.Provider>
  );
}

export function App({ api }: { api: Api }) {
  const [toast, setToast] = useState<{ done: string; warning: string | undefined }>();
  const connection = useMemo<Connection>(() => {
    const changes = new EventTarget();
    function report(done: string, warning?: string): void {
      changes.dispatchEvent(new Event("change"));
      setToast({ done, warning });
    }
    return { api, changes, report };
  }, [api]);

  useEffect(
    () => followWhileVisible(api, () => connection.changes.dispatchEvent(new Event("change"))),
    [connection],
  );
  // What was said of the last act must not pass for the result of the next.
  useEffect(() => {
    const clear = (): void => setToast(undefined);
    addEventListener("submit", clear, true);
    return () => removeEventListener("submit", clear, true);
  }, []);
  useEffect(() => {
    if (toast?.warning) return undefined;
    const timer = setTimeout(() => setToast(undefined), TOAST_MS);
    return () => clearTimeout(timer);
  }, [toast]);

  return (
    <ConnectionContext.Provider value={connection}>
      <Page />
      <div class="toast" role="status">
        {toast && (
          <p>
            {toast.done} {toast.warning}
            {toast.warning && (
              <button class="link" type="button" onClick={() => setToast(undefined)}>
                Dismiss
              </button>
            )}
          </p>
        )}
      </div>
    </ConnectionContext.Provider>
  );
}
