// The viewer and the editor. An address with a token has a server behind it; any other stands alone.
import { messageOf } from "../messages.js";
import { tell } from "./dialogs.js";
import { Docks } from "./docks.js";
import { button, h, icon, iconButton, note, spinner } from "./dom.js";
import { filesPanel } from "./files.js";
import { conflictBanner, header } from "./header.js";
import { type Bundle, chooseFiles, readDrop } from "./intake.js";
import { listenForKeys } from "./keys.js";
import { Local } from "./local.js";
import { propertiesPanel } from "./properties.js";
import { proposalsPanel } from "./proposals.js";
import { Remote } from "./remote.js";
import { reportPanel } from "./report.js";
import { Simulation } from "./simulation.js";
import { Timeline } from "./timeline.js";
import { Tree } from "./tree.js";
import { variantsPanel } from "./variants.js";
import { Workbench } from "./workbench.js";

const bench = new Workbench();
const docks = new Docks();
const connection = h("div", { class: "banner", role: "status" });
const source = location.hash.includes("token=")
  ? new Remote(bench, (trouble) => (connection.textContent = trouble))
  : new Local(bench);
let jobs = 0;

/** Shows that the page is at work until `work` ends. */
async function busy(work: Promise<unknown>): Promise<void> {
  document.body.classList.toggle("busy", ++jobs > 0);
  await work.finally(() => document.body.classList.toggle("busy", --jobs > 0));
}

async function take(files: Promise<Bundle>): Promise<void> {
  const bundle = await files;
  if (bundle.size) await busy(source.take(bundle));
}

function listenForDrops(): void {
  const hasFiles = ({ dataTransfer }: DragEvent) => dataTransfer?.types.includes("Files");
  const mark = (on: boolean) => document.body.classList.toggle("dropping", on);
  addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    mark(true);
  });
  addEventListener("dragleave", () => mark(false));
  addEventListener("drop", (event) => {
    if (!event.dataTransfer || !hasFiles(event)) return;
    event.preventDefault();
    mark(false);
    void busy(take(readDrop(event.dataTransfer)));
  });
}

function welcome(): HTMLElement {
  const choosers = h(
    "div",
    { class: "buttons" },
    button("Choose files", () => take(chooseFiles(false)), { class: "primary" }),
    button("Choose a folder", () => take(chooseFiles(true))),
  );
  const words =
    source instanceof Remote && bench.edits
      ? [
          h("h2", {}, bench.server?.name),
          note("Choose a stage under Files, or drop files here to copy them into the project."),
          h(
            "div",
            { class: "buttons" },
            button("Make a stage", () => source.create(), { class: "primary" }),
            button("Copy files in", () => take(chooseFiles(false))),
            button("Copy a folder in", () => take(chooseFiles(true))),
          ),
        ]
      : bench.server
        ? [h("h2", {}, bench.server.name)]
        : [
            h("h2", {}, "Drop a USD file, a folder or a zip"),
            note("It is read in this browser, and sent nowhere."),
            choosers,
          ];
  return h("div", { class: "welcome" }, icon("shape"), ...words);
}

function waiting(name: string): HTMLElement {
  return h("div", { class: "welcome" }, spinner(), note(`Opening ${name}…`));
}

function viewsArea(): HTMLElement {
  const element = h("div", { class: "views" });
  const empty = welcome();
  bench.on(["layout", "stage", "tool", "opening"], () => {
    const views = bench.focused?.views ?? [];
    const [name] = bench.opening;
    const wanted = views.length ? views.map((view) => view.element) : [name ? waiting(name) : empty];
    const same =
      wanted.length === element.children.length && wanted.every((child, i) => child === element.children[i]);
    if (!same) element.replaceChildren(...wanted);
    element.dataset.count = String(views.length);
    document.body.classList.toggle("empty", !views.length);
    for (const view of views) view.update();
  });
  return element;
}

function addPanels(tree: Tree): void {
  docks.add("left", "Prims", tree.element);
  docks.add("right", "Properties", propertiesPanel(bench));
  docks.add("right", "Variants", variantsPanel(bench));
  docks.add("right", "Stage", reportPanel(bench, docks.badge.bind(docks, "Stage")));
  if (!(source instanceof Remote) || !bench.edits) return;
  const open = (path: string) => busy(source.open(path).then(bench.focus.bind(bench)));
  docks.add(
    "left",
    "Files",
    filesPanel(bench, { open, create: () => source.create(), upload: () => take(chooseFiles(false)) }),
  );
  docks.add("right", "Review", proposalsPanel(bench, docks.badge.bind(docks, "Review")));
  docks.add("right", "Run", new Simulation(bench).element);
  bench.on([], () => {
    docks.show(bench.focused ? "Prims" : "Files");
  });
}

function begin(): void {
  document.getElementById("starting")?.remove();
  const tree = new Tree(bench);
  const timeline = new Timeline(bench);
  const openers = () =>
    source instanceof Local
      ? [
          source.hasOthers && button("Other layers", () => busy(source.chooseAnother())),
          iconButton("file", "Open files", () => take(chooseFiles(false))),
          iconButton("folder", "Open a folder", () => take(chooseFiles(true))),
        ]
      : [];
  addPanels(tree);
  document.body.classList.toggle("editor", bench.edits);
  document.body.append(
    header(bench, openers),
    docks.left,
    h("main", {}, connection, conflictBanner(bench), viewsArea(), timeline.element),
    docks.right,
  );
  listenForDrops();
  listenForKeys(bench, {
    " ": timeline.toggle.bind(timeline),
    "/": () => {
      docks.show("Prims");
      tree.search.focus();
    },
  });
  bench.announce("focus");
}

// Whatever the user asked for and did not get ends up here, unless the banner already says why.
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  const { reason } = event as { reason: unknown };
  if (source instanceof Local || bench.client) tell(messageOf(reason), "fault");
});

if (source instanceof Local) begin();
else {
  document.body.append(connection);
  void source.run(begin);
}
