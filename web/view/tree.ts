// The prim tree. Only the rows in sight exist, so its cost does not follow the stage's size.
import { addPrim, movePrim, removePrim, renamePrim } from "./commands.js";
import { h, icon, iconButton, setAttributes } from "./dom.js";
import { iconOfType } from "./icons.js";
import type { Row } from "./outline.js";
import { childOf, isWithin, nameOf, parentOf } from "./paths.js";
import type { Preview } from "./preview.js";
import type { Workbench } from "./workbench.js";

const ROW_HEIGHT = matchMedia("(pointer: coarse)").matches ? 34 : 24;
const MOST_MATCHES = 5000;

export class Tree {
  readonly element: HTMLElement;
  readonly search = h("input", {
    type: "search",
    placeholder: "Search",
    "aria-label": "Search prims",
    spellcheck: "false",
  });
  private readonly content = h("div", { role: "none" });
  private readonly list = h(
    "div",
    { class: "tree", role: "tree", "aria-label": "Prims", tabindex: 0 },
    this.content,
  );
  private readonly count = h("p", { class: "count", role: "status" });
  private readonly refresh: () => Promise<void>;
  private rows: Row[] = [];
  private searched = false;
  /** The selection that was last scrolled to. */
  private shown: string | null = null;
  private dragged: string | null = null;

  constructor(private readonly bench: Workbench) {
    const command = (work: (preview: Preview) => unknown) => () => bench.focused && work(bench.focused);
    const tools = bench.edits
      ? [
          iconButton("add", "Add a prim", command(addPrim), { title: "Add a prim (N)" }),
          iconButton("rename", "Rename or reparent (F2)", command(renamePrim)),
          iconButton("remove", "Remove (Delete)", command(removePrim)),
        ]
      : [];
    this.element = h(
      "div",
      { class: "column" },
      h("div", { class: "bar" }, this.search, ...tools),
      this.list,
      this.count,
    );
    this.refresh = bench.draws(this.element, ["stage", "selection"], (preview) => this.read(preview));
    this.search.oninput = this.refresh;
    this.search.onkeydown = (event) => {
      if (event.key !== "ArrowDown" && event.key !== "Enter") return;
      event.preventDefault();
      this.list.focus();
      void this.refresh().then(() => {
        this.selectRow(0);
      });
    };
    this.list.onscroll = this.paint.bind(this);
    this.list.onkeydown = this.press.bind(this);
    new ResizeObserver(this.paint.bind(this)).observe(this.list);
    this.listenToPointer();
  }

  private async read(preview: Preview): Promise<void> {
    const text = this.search.value.trim();
    if (text) {
      const { prims, total } = await preview.stage.search(text, { limit: MOST_MATCHES });
      this.rows = prims.map((prim, place) => ({ prim, depth: 0, place, siblings: prims.length }));
      this.count.textContent = `${total.toLocaleString()} found${total > prims.length ? `; the first ${prims.length.toLocaleString()} are listed` : ""}`;
    } else {
      this.rows = await preview.outline.rows(preview.stage);
      const count = preview.info?.prim_count ?? 0;
      this.count.textContent = `${count.toLocaleString()} ${count === 1 ? "prim" : "prims"}`;
    }
    if (this.searched !== Boolean(text)) this.shown = null;
    this.searched = Boolean(text);
    this.content.style.height = `${this.rows.length * ROW_HEIGHT}px`;
    const top = this.selectedRow() * ROW_HEIGHT;
    if (top >= 0 && preview.selection !== this.shown) {
      this.list.scrollTop = Math.min(
        top,
        Math.max(this.list.scrollTop, top + ROW_HEIGHT - this.list.clientHeight),
      );
    }
    this.shown = top >= 0 ? preview.selection : null;
    this.paint();
  }

  private selectedRow(): number {
    const path = this.bench.focused?.selection;
    return this.rows.findIndex(({ prim }) => prim.path === path);
  }

  private selectRow(index: number): void {
    const row = this.rows[Math.min(Math.max(index, 0), this.rows.length - 1)];
    if (row) this.bench.focused?.select(row.prim.path);
  }

  /** Rows that have not changed are kept, so that a double click or a drag outlives a repainting. */
  private paint(): void {
    const first = Math.max(0, Math.floor(this.list.scrollTop / ROW_HEIGHT) - 4);
    const rows = this.rows.slice(first, first + Math.ceil(this.list.clientHeight / ROW_HEIGHT) + 8);
    const old = new Map([...this.content.children].map((child) => [child.id, child as HTMLElement]));
    const elements = rows.map((row, i) => this.paintRow(row, first + i, old.get(`row-${first + i}`)));
    for (const element of old.values()) if (!elements.includes(element)) element.remove();
    for (const [i, element] of elements.entries()) {
      if (this.content.children[i] !== element)
        this.content.insertBefore(element, this.content.children[i] ?? null);
    }
    setAttributes(this.list, {
      "aria-activedescendant": elements.find((row) => row.ariaSelected === "true")?.id,
    });
  }

  private paintRow({ prim, depth, place, siblings }: Row, index: number, old?: HTMLElement): HTMLElement {
    const { path, type_name, flags, child_count } = prim;
    const preview = this.bench.focused;
    const detail = this.searched ? parentOf(path) : flags.includes("instance") ? "instance" : type_name;
    const key = [path, type_name, detail].join(" ");
    const parts = () => [
      h("span", { class: "twisty" }, icon("open")),
      icon(iconOfType(type_name)),
      h("span", { class: "name" }, nameOf(path)),
      h("small", {}, detail),
    ];
    const element =
      old?.dataset.key === key
        ? old
        : h("div", { role: "treeitem", id: `row-${index}`, "data-key": key }, ...parts());
    setAttributes(element, {
      title: path,
      class:
        flags.includes("active") && flags.includes("defined") && !flags.includes("abstract")
          ? null
          : "dormant",
      draggable: String(this.bench.edits),
      "aria-label": nameOf(path),
      "aria-level": depth + 1,
      "aria-posinset": place + 1,
      "aria-setsize": siblings,
      "aria-selected": path === preview?.selection,
      "aria-expanded": child_count && !this.searched ? preview?.outline.unfolded.has(path) : null,
    });
    Object.assign(element.style, {
      top: `${index * ROW_HEIGHT}px`,
      height: `${ROW_HEIGHT}px`,
      paddingLeft: `${4 + depth * 14}px`,
    });
    return element;
  }

  private fold(path: string, open: boolean): void {
    this.bench.focused?.outline.unfolded[open ? "add" : "delete"](path);
    void this.refresh();
  }

  private listenToPointer(): void {
    const { list, bench } = this;
    const rowOf = ({ target }: Event) => (target as Element).closest<HTMLElement>("[role=treeitem]");
    list.onclick = (event) => {
      const row = rowOf(event);
      if (row?.ariaExpanded && (event.target as Element).closest(".twisty"))
        this.fold(row.title, row.ariaExpanded === "false");
      else bench.focused?.select(row?.title ?? null);
    };
    list.ondblclick = (event) => {
      if (!(event.target as Element).closest(".twisty"))
        bench.focused?.focusedView?.frame(rowOf(event)?.title ?? null);
    };
    list.ondragstart = (event) => {
      this.dragged = rowOf(event)?.title ?? null;
      event.dataTransfer?.setData("text/plain", this.dragged ?? "");
    };
    list.ondragend = () => (this.dragged = null);
    list.ondragover = (event) => {
      if (this.dragged && !isWithin(rowOf(event)?.title ?? "/", this.dragged)) event.preventDefault();
    };
    list.ondrop = (event) => {
      if (!this.dragged || !bench.focused) return;
      event.preventDefault();
      void movePrim(bench.focused, this.dragged, childOf(rowOf(event)?.title ?? "/", nameOf(this.dragged)));
    };
  }

  private press(event: KeyboardEvent): void {
    const preview = this.bench.focused;
    const at = this.selectedRow();
    const prim = this.rows[at]?.prim;
    const page = Math.floor(this.list.clientHeight / ROW_HEIGHT);
    const jumps: Record<string, number> = {
      ArrowDown: at + 1,
      ArrowUp: at - 1,
      PageDown: at + page,
      PageUp: at - page,
      Home: 0,
      End: Infinity,
    };
    const jump = jumps[event.key];
    if (jump !== undefined) this.selectRow(jump);
    else if (!preview || !prim) return;
    else if (event.key === "Enter") preview.focusedView?.frame(prim.path);
    else if (event.key === "ArrowRight" && prim.child_count) {
      if (preview.outline.unfolded.has(prim.path)) this.selectRow(at + 1);
      else this.fold(prim.path, true);
    } else if (event.key === "ArrowLeft") {
      if (preview.outline.unfolded.has(prim.path)) this.fold(prim.path, false);
      else if (parentOf(prim.path) !== "/") preview.select(parentOf(prim.path));
    } else return;
    event.preventDefault();
  }
}
