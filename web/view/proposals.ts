// Changes that others have proposed, op by op, to accept, mute or reject.
import type { Op, Proposal } from "../stage/methods.js";
import { button, fill, h, merged, note } from "./dom.js";
import type { Preview } from "./preview.js";
import { LAYERS } from "./view.js";
import type { Workbench } from "./workbench.js";

const SCOPES = { SourceAsset: "Source asset", Assembly: "Assembly", InstanceOverride: "Instance override" };

function opItem({ op, ...given }: Op): HTMLElement {
  const values = Object.entries(given).map(
    ([name, value]) => `${name}: ${typeof value === "string" ? value : JSON.stringify(value)}`,
  );
  return h("li", {}, h("b", {}, op), h("code", {}, values.join("\n")));
}

function card(
  { stage, document }: Preview,
  { proposal, label, scope, layer, ops, muted, conflict, parent_gen }: Proposal,
): HTMLElement {
  const id = { doc: stage.doc, proposal };
  const review = (action: "mute" | "unmute" | "reject") => () =>
    stage.client.call("proposal.review", { ...id, action });
  const obstacle =
    conflict ??
    (parent_gen === document.generation ? null : "The document has changed since this was proposed.");
  const key = (verb: string) => ({ "data-key": `${verb} ${proposal}` });
  return h(
    "div",
    { class: muted ? "card muted" : "card" },
    h("p", {}, h("b", {}, label ?? `Proposal ${proposal}`)),
    h("small", {}, `${SCOPES[scope]} · ${LAYERS.find(([name]) => name === layer)?.[1] ?? layer} layer`),
    !muted && h("ol", { class: "opinions ops", tabindex: 0 }, ...ops.map(opItem)),
    obstacle && h("p", { class: "fault" }, obstacle),
    h(
      "div",
      { class: "buttons" },
      button("Accept", () => stage.client.call("proposal.commit", id), {
        class: "primary",
        disabled: muted || obstacle !== null,
        ...key("accept"),
      }),
      button(muted ? "Unmute" : "Mute", review(muted ? "unmute" : "mute"), key("mute")),
      button("Reject", review("reject"), key("reject")),
    ),
  );
}

/** `badge` is given the number that await a decision. */
export function proposalsPanel(bench: Workbench, badge: (count: number) => void): HTMLElement {
  const element = h("div", { class: "sheet" });
  const read = merged(async () => {
    const preview = bench.focused;
    if (!preview) return;
    const { proposals } = await preview.stage.client.call("proposal.list", { doc: preview.stage.doc });
    badge(proposals.filter(({ muted }) => !muted).length);
    fill(
      element,
      !proposals.length &&
        note("Nothing to review. What an agent or a script proposes waits here until you accept it."),
      ...proposals.map((proposal) => card(preview, proposal)),
    );
  });
  bench.on(["document"], read);
  return element;
}
