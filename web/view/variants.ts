// Menus for variant sets: a prim's, and the whole stage's.
import type { PrimInfo } from "../stage/methods.js";
import { button, type Choice, fill, h, note, select } from "./dom.js";
import type { Preview } from "./preview.js";
import type { Workbench } from "./workbench.js";

const MOST_PRIMS = 100;

/** Selects the prim of a path, which may be a property's. */
export function primLink(preview: Preview, path: string): HTMLElement {
  return button(
    path,
    () => {
      preview.select(path.split(".")[0] ?? path);
    },
    { class: "link" },
  );
}

export function variantMenus(preview: Preview, { path, variant_sets, flags }: PrimInfo): HTMLElement[] {
  return Object.entries(variant_sets).map(([set, { selection, variants }]) => {
    const chosen = selection ?? "";
    const names = variants.includes(chosen) ? variants : [chosen, ...variants];
    const choices = names.map((name): Choice<string> => [name, name || "(none)"]);
    const menu = select(
      set,
      choices,
      chosen,
      (variant) => preview.stage.setVariant(path, set, variant, preview.layer),
      `${path}{${set}}`,
    );
    menu.disabled = flags.includes("in_instance");
    return h("label", { class: "variant" }, h("span", {}, set), menu);
  });
}

export function variantsPanel(bench: Workbench): HTMLElement {
  const element = h("div", { class: "sheet" });
  bench.draws(element, ["stage"], async (preview) => {
    const paths = preview.info?.variant_prims ?? [];
    const prims = await Promise.all(paths.slice(0, MOST_PRIMS).map((path) => preview.stage.prim(path)));
    fill(
      element,
      !paths.length && note("This stage has no variant sets."),
      ...prims.map((prim) =>
        h("div", { class: "card" }, primLink(preview, prim.path), ...variantMenus(preview, prim)),
      ),
      paths.length > MOST_PRIMS &&
        note(
          `${(paths.length - MOST_PRIMS).toLocaleString()} more prims have variants. Select one to see its menus.`,
        ),
    );
  });
  return element;
}
