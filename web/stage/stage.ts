// One open document and its entities, whether in a worker or in a running editor.
import type { Client } from "./client.js";
import type {
  Attribute,
  Change,
  Diagnostic,
  Layer,
  Op,
  Page,
  PrimInfo,
  PrimList,
  Property,
  StageInfo,
} from "./methods.js";
import type { Patch } from "./patch.js";

export interface Problems {
  diagnostics: Diagnostic[];
  /** Layers and images that were not found, as their paths were authored. */
  missingAssets: string[];
  /** Why nothing is drawn, or null. */
  failure: string | null;
}

export function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return bytes;
}

/** The methods that change it resolve with the new generation, once followers have had the patches. */
export class Stage {
  /** `preview` is the id of a preview of the document, if it is not the mount. */
  constructor(
    readonly client: Client,
    readonly doc: number,
    readonly preview?: number,
  ) {}

  describe(): Promise<StageInfo> {
    return this.client.call("stage.describe", { doc: this.doc });
  }

  children(path = "/", page: Page = {}): Promise<PrimList> {
    return this.client.call("prim.list", { doc: this.doc, path, depth: 1, ...page });
  }

  /** The prims with `text` in their name, or in their path if it has a slash. */
  search(text: string, page: Page = {}): Promise<PrimList> {
    return this.client.call("prim.list", { doc: this.doc, search: text, ...page });
  }

  prim(path: string): Promise<PrimInfo> {
    return this.client.call("prim.get", { doc: this.doc, path });
  }

  /** The authored properties, each with its value as text and the opinions behind it. */
  async properties(path: string, time?: number): Promise<Property[]> {
    return (await this.client.call("prim.properties", { doc: this.doc, path, time })).properties;
  }

  /** Without a time, samples are ignored. */
  attribute(path: string, name: string, time?: number): Promise<Attribute> {
    return this.client.call("attribute.get", { doc: this.doc, path, name, time });
  }

  async problems(): Promise<Problems> {
    const [composed, drawn] = await Promise.all([
      this.client.call("document.diagnostics", { doc: this.doc }),
      this.client.call("world.describe", { preview: this.preview }),
    ]);
    return {
      diagnostics: [...composed.diagnostics, ...drawn.diagnostics],
      missingAssets: [...new Set([...composed.missing_layers, ...drawn.missing_assets])],
      failure: drawn.failure,
    };
  }

  /** The ops apply together or not at all, as one undo step. */
  async apply(
    ops: Op[],
    { layer = "@root@", label }: { layer?: Layer; label?: string } = {},
  ): Promise<number> {
    return (await this.client.call("document.apply", { doc: this.doc, layer, ops, label })).generation;
  }

  setVariant(path: string, set: string, variant: string, layer?: Layer): Promise<number> {
    const op = { op: "SetVariantSelection", path, variant_set: set, variant } as const;
    return this.apply([op], { layer, label: `Set ${set} to ${variant}` });
  }

  async undo(): Promise<number> {
    return (await this.client.call("document.undo", { doc: this.doc })).generation;
  }

  async redo(): Promise<number> {
    return (await this.client.call("document.redo", { doc: this.doc })).generation;
  }

  /** Poses what is animated at a time code; without one, at the stage's start. */
  async setTime(time?: number): Promise<void> {
    await this.client.call("world.set_time", { preview: this.preview, time });
  }

  /** As USDA. */
  async text(layer: Layer | "@composed@" = "@root@"): Promise<string> {
    return (await this.client.call("document.text", { doc: this.doc, layer })).text;
  }

  /** The stage as it is now, in one file with its images. */
  async export(format: "usdz" | "glb"): Promise<Uint8Array<ArrayBuffer>> {
    return fromBase64((await this.client.call("document.export", { doc: this.doc, format })).data);
  }

  /** See Client.follow(). */
  follow(handler: (patch: Patch) => void): Promise<() => void> {
    return this.client.follow(handler, this.preview);
  }

  /** Hears which prims each edit, undo or reload touched. Returns a function that stops listening. */
  onChange(handler: (change: Change) => void): () => void {
    // It fails only once the document or the client has closed, and then nothing changes.
    this.client.call("document.subscribe", { doc: this.doc }).catch(() => undefined);
    return this.client.on("document.changed", (change) => {
      if (change.doc === this.doc) handler(change);
    });
  }

  /** Closes the client. For openStage(), that frees the worker and all of its memory. */
  dispose(): void {
    this.client.close(new Error("The stage has been disposed of"));
  }
}
