import { type ComponentChildren, options, render, type VNode } from "preact";
import { revealReordering } from "../common/reordering.ts";
import { tabApi } from "./api.ts";
import { App } from "./app.tsx";
import { identifyTab } from "./drafts.ts";
import { SignedIn } from "./sign-in.tsx";

function reveal(children: ComponentChildren): ComponentChildren {
  if (typeof children === "string") return revealReordering(children);
  return Array.isArray(children) ? children.map(reveal) : children;
}

/**
 * Spells out reordering marks in all the text that the page draws, so that no view can forget to.
 * A field's value is not a child, and is sent back as it was written.
 */
function revealAllText(): void {
  options.vnode = ({ props }: VNode) => {
    if (props.children !== undefined) props.children = reveal(props.children);
  };
}

revealAllText();
const { tabKey } = document.body.dataset;
document.body.replaceChildren();
if (tabKey) render(<App api={tabApi(tabKey)} />, document.body);
else void identifyTab().then(() => render(<SignedIn />, document.body));
