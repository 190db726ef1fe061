// The top of the page: a tab for each open document, and what can be done to the focused one.
import { exportAs, redo, reload, save, undo } from "./commands.js";
import { button, type Child, fill, h, iconButton, select, spinner } from "./dom.js";
import { showKeys } from "./keys.js";
import type { Preview } from "./preview.js";
import { LAYERS } from "./view.js";
import type { Workbench } from "./workbench.js";

function documentTab(bench: Workbench, preview: Preview): HTMLElement {
  const { name, file, dirty } = preview.document;
  const unsaved = bench.edits && dirty;
  return h(
    "span",
    { class: preview === bench.focused ? "document current" : "document" },
    button(
      name,
      () => {
        bench.focus(preview);
      },
      { title: file, "aria-current": preview === bench.focused },
    ),
    unsaved && h("span", { class: "unsaved", role: "img", "aria-label": "Unsaved", title: "Unsaved" }),
    bench.edits &&
      iconButton("close", `Close ${name}`, () => {
        bench.close(preview);
      }),
  );
}

function openingTab(name: string): HTMLElement {
  return h(
    "span",
    { class: "document opening", role: "status", "aria-label": `Opening ${name}` },
    spinner(),
    name,
  );
}

function editingTools(bench: Workbench, preview: Preview): Child[] {
  const { undo_count, redo_count, undo_label, redo_label } = preview.document;
  const tools = (
    [
      ["move", "Move (W)"],
      ["rotate", "Rotate (E)"],
      ["scale", "Scale (R)"],
    ] as const
  ).map(([tool, label]) =>
    iconButton(
      tool,
      label,
      () => {
        bench.chooseTool(tool);
      },
      { "aria-pressed": bench.tool === tool },
    ),
  );
  const chooseLayer = (layer: Preview["layer"]) => {
    preview.layer = layer;
    preview.announce("layout");
  };
  return [
    h("span", { class: "set" }, ...tools),
    h(
      "span",
      { class: "set" },
      iconButton("undo", "Undo", () => undo(preview), {
        disabled: !undo_count,
        title: `Undo ${undo_label ?? ""}`,
      }),
      iconButton("redo", "Redo", () => redo(preview), {
        disabled: !redo_count,
        title: `Redo ${redo_label ?? ""}`,
      }),
    ),
    select(
      "Layer to edit",
      LAYERS.map(([layer, name]) => [layer, `${name} layer`]),
      preview.layer,
      chooseLayer,
    ),
    button("Save", () => save(preview), { class: preview.document.dirty ? "primary" : null }),
  ];
}

function viewingTools(preview: Preview): Child[] {
  const { picture } = preview;
  const authored = picture.lighting === "stage";
  const relight = () => preview.light(authored ? "studio" : "stage");
  return [
    (authored || Boolean(preview.info?.domes.length) || [...picture.applier.lights.keys()].some(Boolean)) &&
      iconButton("light", "Use the stage's lights", relight, { "aria-pressed": authored }),
    iconButton("download", "Download as USDZ or GLB", () => exportAs(preview)),
  ];
}

/** `openers` gives the buttons that open files, where the page has them. */
export function header(bench: Workbench, openers: () => Child[]): HTMLElement {
  const documents = h("nav", { class: "documents", "aria-label": "Open documents" });
  const tools = h("div", { class: "tools" });
  bench.on(["document", "layout", "tool", "opening"], () => {
    const preview = bench.focused;
    const title = preview?.document.name ?? bench.server?.name;
    document.title = title ? `${title} · scrim` : "scrim";
    fill(
      documents,
      ...bench.previews.map((each) => documentTab(bench, each)),
      ...bench.opening.map(openingTab),
    );
    fill(
      tools,
      ...(preview
        ? [...(bench.edits ? editingTools(bench, preview) : openers()), ...viewingTools(preview)]
        : []),
      iconButton("help", "Keys (?)", () => showKeys(bench)),
    );
  });
  // The tabs may be more than fit.
  const reveal = () =>
    (documents.querySelector(".opening") ?? documents.querySelector(".current"))?.scrollIntoView({
      block: "nearest",
      inline: "nearest",
    });
  bench.on(["opening"], reveal);
  new ResizeObserver(reveal).observe(documents);
  return h("header", {}, h("h1", {}, "scrim"), documents, tools);
}

/** Says when the focused document and its file have gone separate ways. */
export function conflictBanner(bench: Workbench): HTMLElement {
  const element = h("div", { class: "banner", role: "status" });
  bench.on(["document"], () => {
    const preview = bench.focused;
    if (!preview?.document.changed_on_disk) fill(element);
    else if (!preview.document.dirty)
      fill(element, "This file is gone from the disk, or can no longer be read. You see it as it was.");
    else
      fill(
        element,
        "Another program has changed this file, and you have unsaved edits.",
        button("Load theirs", () => reload(preview)),
        button("Save mine as…", () => save(preview, true)),
      );
  });
  return element;
}
