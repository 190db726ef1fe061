// One open document in this tab: its picture, views, selection, time and edit layer.
import type { Engine } from "@babylonjs/core/Engines/engine.js";

import type { DocumentInfo, Layer, Op, StageInfo } from "../stage/methods.js";
import type { Stage } from "../stage/stage.js";
import { dismissFault, tell } from "./dialogs.js";
import { merged } from "./dom.js";
import { Outline } from "./outline.js";
import { isWithin } from "./paths.js";
import { type Lighting, Picture } from "./picture.js";
import type { View } from "./view.js";

/** "layout" is the views and what is chosen in them; "stage" is anything that is composed. */
export type Topic =
  "focus" | "layout" | "selection" | "stage" | "document" | "time" | "tool" | "files" | "opening";

/** How many animated prims are searched for keys when a stage states no range. */
const PRIMS_SAMPLED = 16;

export class Preview {
  readonly picture: Picture;
  readonly outline = new Outline();
  views: View[] = [];
  focusedView?: View;
  selection: string | null = null;
  time: number | undefined;
  range: [start: number, end: number] | null = null;
  info?: StageInfo;
  /** Milliseconds, by what took them. */
  readonly timings: Partial<Record<string, number>> = {};
  /** Whether prims may have come or gone since `info` was read. */
  private stale = true;
  private showsMount = false;
  private stopListening?: () => void;
  private stopFollowing?: () => void;

  constructor(
    engine: Engine,
    public stage: Stage,
    public document: DocumentInfo,
    public layer: Layer,
    readonly announce: (topic: Topic) => void,
  ) {
    this.picture = new Picture(engine, () => {
      for (const view of this.views) view.invalidate();
    });
  }

  /** Starts to show a stage. After a lost connection, it is the same document's new one. */
  async attach(stage: Stage, document: DocumentInfo): Promise<void> {
    const began = performance.now();
    const isFirst = !this.info;
    this.stopListening?.();
    [this.stage, this.document, this.showsMount] = [stage, document, false];
    this.outline.forget(["/"]);
    this.stopListening = stage.onChange(({ resynced }) => {
      this.outline.forget(resynced);
      if (resynced.length) this.stale = true;
      void this.refresh();
    });
    if (this.time !== undefined) await stage.setTime(this.time);
    else
      this.time = (await stage.client.call("world.describe", { preview: stage.preview })).time ?? undefined;
    await this.follow();
    if (isFirst) {
      this.timings["Meshes received"] = performance.now() - began;
      await this.outline.unfoldStem(stage);
    }
    this.stale = true;
    await this.refresh();
  }

  /** A simulation moves the mount and not previews, so the picture follows the mount while one runs. */
  async showMount(shows: boolean): Promise<void> {
    if (shows === this.showsMount) return;
    this.showsMount = shows;
    await this.follow();
  }

  select(path: string | null): void {
    this.selection = path;
    if (path) this.outline.reveal(path);
    this.picture.highlight(path);
    this.announce("selection");
  }

  setTime(time: number): Promise<void> {
    this.time = time;
    return this.pose();
  }

  async light(lighting: Lighting): Promise<void> {
    this.picture.light(lighting);
    this.announce("layout");
    await this.followDomes();
    if (this.picture.dome.fault) tell(this.picture.dome.fault, "fault");
  }

  async apply(label: string, ...ops: Op[]): Promise<void> {
    const { client, doc } = this.stage;
    dismissFault();
    const { warnings: [slip] = [] } = await client.call("document.apply", {
      doc,
      layer: this.layer,
      ops,
      label,
    });
    if (slip) tell(`${slip.path}: ${slip.message}. ${slip.mend ?? ""}`, "fault");
  }

  /** Follows a prim that has a new path. */
  moved(from: string, to: string): void {
    const { unfolded } = this.outline;
    for (const path of [...unfolded]) if (isWithin(path, from)) unfolded.add(to + path.slice(from.length));
    this.select(to);
  }

  readonly readDocument = merged(async () => {
    this.document = await this.stage.client.call("document.describe", { doc: this.stage.doc });
    this.announce("document");
  });

  dispose(): void {
    const { client, preview } = this.stage;
    this.stopListening?.();
    this.stopFollowing?.();
    for (const view of this.views) view.dispose();
    this.picture.dispose();
    if (preview === undefined) this.stage.dispose();
    else client.call("preview.close", { preview }).catch(() => undefined); // It may have closed with its socket.
  }

  private readonly refresh = merged(async () => {
    if (this.stale) {
      this.stale = false;
      this.info = await this.stage.describe();
      await this.dropLostSelection();
    }
    this.range = await this.findRange();
    await this.readDocument();
    await this.followDomes();
    this.announce("stage");
  });

  private readonly followDomes = merged(() => this.picture.followDomes(this.stage, this.info?.domes ?? []));

  private readonly pose = merged(async () => {
    await this.stage.setTime(this.time);
    await this.followDomes();
    this.announce("time");
  });

  private readonly follow = merged(async () => {
    this.stopFollowing?.();
    const source = this.showsMount ? undefined : this.stage.preview;
    this.stopFollowing = await this.stage.client.follow((patch) => {
      this.picture.apply(patch);
    }, source);
  });

  private async dropLostSelection(): Promise<void> {
    const path = this.selection;
    if (!path) return;
    const exists = await this.stage.children(path, { limit: 0 }).then(Boolean, () => false);
    if (!exists && this.selection === path) this.select(null);
  }

  private async findRange(): Promise<Preview["range"]> {
    const { stage, info } = this;
    let [start, end] = [info?.start_time ?? 0, info?.end_time ?? 0];
    if (end > start) return [start, end];
    [start, end] = [Infinity, -Infinity];
    const query = { preview: stage.preview, component: "animation", limit: PRIMS_SAMPLED };
    const { entities } = await stage.client.call("entity.list", query).catch(() => ({ entities: [] }));
    for (const { path } of entities) {
      for (const { name, source } of await stage.properties(path)) {
        if (source !== "timeSamples" && source !== "clips") continue;
        const { times } = await stage.client.call("attribute.get", { doc: stage.doc, path, name, limit: 0 });
        [start, end] = [Math.min(start, times[0] ?? start), Math.max(end, times.at(-1) ?? end)];
      }
    }
    return end > start ? [start, end] : null;
  }
}
