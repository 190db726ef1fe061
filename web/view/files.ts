// The project's stages, by folder.
import { button, fill, h, icon, iconButton, note } from "./dom.js";
import { nameOf, parentOf } from "./paths.js";
import type { Workbench } from "./workbench.js";

const MOST_LISTED = 500;

export interface FileActions {
  open(path: string): unknown;
  create(): unknown;
  upload(): unknown;
}

/** The first of the paths, by folder. Those at the top come first, as they are most often the scenes. */
function byFolder(paths: string[]): [folder: string, paths: string[]][] {
  const folders = new Map<string, string[]>();
  const ordered = [...paths].sort((a, b) => Number(a.includes("/")) - Number(b.includes("/")));
  for (const path of ordered.slice(0, MOST_LISTED)) {
    const folder = path.includes("/") ? parentOf(path) : "";
    folders.set(folder, [...(folders.get(folder) ?? []), path]);
  }
  return [...folders];
}

export function filesPanel(bench: Workbench, actions: FileActions): HTMLElement {
  const filter = h("input", {
    type: "search",
    placeholder: "Filter",
    "aria-label": "Filter files",
    spellcheck: "false",
  });
  const list = h("nav", { class: "files", "aria-label": "Files" });
  const row = (path: string) => {
    const current = bench.focused?.document.file === `${bench.server?.folder ?? ""}/${path}`;
    const element = button("", () => actions.open(path), {
      title: path,
      "aria-label": path,
      "data-key": path,
      "aria-current": current,
    });
    element.append(icon("file"), h("span", { class: "name" }, nameOf(path)));
    return element;
  };
  const draw = () => {
    const stages = bench.files.filter(
      ({ kind, path }) => kind === "stage" && path.toLowerCase().includes(filter.value.toLowerCase()),
    );
    fill(
      list,
      ...byFolder(stages.map(({ path }) => path)).flatMap(([folder, paths]) => [
        folder &&
          h("p", { class: "folder", title: folder }, icon("folder"), h("span", { class: "name" }, folder)),
        ...paths.map(row),
      ]),
      !stages.length &&
        note(
          filter.value
            ? "No stage has that in its path."
            : "There is no USD file here yet. Drop one, or make a new stage.",
        ),
      stages.length > MOST_LISTED &&
        note(`${(stages.length - MOST_LISTED).toLocaleString()} more. Filter to find them.`),
    );
  };
  filter.oninput = draw;
  bench.on(["files"], draw);
  const bar = h(
    "div",
    { class: "bar" },
    filter,
    iconButton("add", "New stage", () => actions.create()),
    iconButton("upload", "Copy files into the project", () => actions.upload()),
  );
  return h("div", { class: "column" }, bar, list);
}
