import { render } from "preact";
import { App } from "./app.tsx";
import { revealAllText } from "./reveal-text.ts";
import { SignedIn } from "./sign-in.tsx";
import { tabApi } from "./tab-api.ts";

revealAllText();
const { tabKey } = document.body.dataset;
document.body.replaceChildren();
render(tabKey ? <App api={tabApi(tabKey)} /> : <SignedIn />, document.body);
