// What this tab has open. Panels show the focused preview, and hear of its changes by topic.
import type { Client } from "../stage/client.js";
import type { DocumentInfo } from "../stage/methods.js";
import type { Stage } from "../stage/stage.js";
import { merged } from "./dom.js";
import type { Tool } from "./gizmo.js";
import type { ListedFile, ServerInfo } from "./methods.js";
import { Preview, type Topic } from "./preview.js";
import { Renderer } from "./renderer.js";
import { View, type ViewSettings } from "./view.js";

const MOST_VIEWS = 6;

export class Workbench {
  readonly renderer = new Renderer();
  previews: Preview[] = [];
  focused?: Preview;
  tool: Tool = "move";
  /** These three are the server's, if there is one. */
  server?: ServerInfo;
  client?: Client;
  files: ListedFile[] = [];
  /** The names of the files that are being opened. */
  readonly opening: string[] = [];
  /** Called whenever something has changed that a workspace holds. */
  remember: () => void = () => undefined;
  private readonly events = new EventTarget();
  private lastView = 0;

  get edits(): boolean {
    return this.server?.mode === "editor";
  }

  /** Every listener also hears of a change of focus. */
  on(topics: Topic[], listener: () => unknown): void {
    for (const topic of new Set([...topics, "focus"]))
      this.events.addEventListener(topic, () => void listener());
  }

  /** As on(), for a panel that asks the stage: one drawing runs at a time, and only while it can be seen. */
  draws(panel: HTMLElement, topics: Topic[], draw: (preview: Preview) => Promise<void>): () => Promise<void> {
    let [visible, due] = [false, true];
    const run = merged(async () => {
      const preview = this.focused;
      due = !visible;
      if (!visible || !preview) return;
      await draw(preview).catch((error: unknown) => {
        // What it asked about may have just gone, and then another drawing is on its way.
        if (preview === this.focused && (error as { kind?: string }).kind !== "not-found") throw error;
      });
    });
    new ResizeObserver(() => {
      visible = panel.clientWidth > 0;
      if (visible && due) void run();
    }).observe(panel);
    this.on(topics, run);
    return run;
  }

  announce(topic: Topic): void {
    this.events.dispatchEvent(new Event(topic));
    this.remember();
  }

  /** Lists a file as opening until `work` ends. */
  async opens<T>(name: string, work: Promise<T>): Promise<T> {
    this.opening.push(name);
    this.announce("opening");
    try {
      return await work;
    } finally {
      this.opening.splice(this.opening.indexOf(name), 1);
      this.announce("opening");
    }
  }

  /** Makes a preview with no views. It is the caller's to focus. */
  async add(stage: Stage, document: DocumentInfo): Promise<Preview> {
    const layer = this.edits ? "@root@" : "@runtime@";
    const preview: Preview = new Preview(this.renderer.engine, stage, document, layer, (topic) => {
      if (preview === this.focused || topic === "document") this.announce(topic);
    });
    try {
      await preview.attach(stage, document);
    } catch (error) {
      preview.dispose();
      throw error;
    }
    this.previews.push(preview);
    return preview;
  }

  focus(preview: Preview | undefined): void {
    this.focused = preview;
    if (preview && !preview.views.length) this.addView(preview);
    this.announce("focus");
  }

  close(preview: Preview): void {
    this.previews = this.previews.filter((other) => other !== preview);
    this.focus(this.focused === preview ? this.previews.at(-1) : this.focused);
    preview.dispose();
  }

  addView(preview: Preview, settings?: ViewSettings): View {
    if (preview.views.length >= MOST_VIEWS) throw new Error(`A document has at most ${MOST_VIEWS} views.`);
    const view = new View(++this.lastView, this, preview, settings);
    preview.views.push(view);
    preview.focusedView = view;
    preview.announce("layout");
    return view;
  }

  closeView(view: View): void {
    const { preview } = view;
    preview.views = preview.views.filter((other) => other !== view);
    view.dispose();
    preview.focusedView = preview.views.at(-1);
    preview.announce("layout");
    preview.focusedView?.canvas.focus();
  }

  chooseTool(tool: Tool): void {
    this.tool = tool;
    this.announce("tool");
  }
}
