// The page without a server: stages are composed in a worker, from files that never leave the browser.
import { openStage } from "../stage/open.js";
import { type Bundle, chooseRoot, hasLayer } from "./intake.js";
import { nameOf } from "./paths.js";
import type { Workbench } from "./workbench.js";

export class Local {
  private bundle: Bundle = new Map();
  private root: string | null = null;
  private opening?: AbortController;

  constructor(private readonly bench: Workbench) {}

  /** Files with no layer among them, such as missing textures, join the stage that is open. */
  async take(bundle: Bundle): Promise<void> {
    if (this.root && !hasLayer(bundle)) return this.open(new Map([...this.bundle, ...bundle]), this.root);
    const root = await chooseRoot(bundle);
    if (root) await this.open(bundle, root);
  }

  async chooseAnother(): Promise<void> {
    const root = await chooseRoot(this.bundle, true);
    if (root) await this.open(this.bundle, root);
  }

  get hasOthers(): boolean {
    return hasLayer(new Map([...this.bundle].filter(([path]) => path !== this.root)));
  }

  private open(bundle: Bundle, fileName: string): Promise<void> {
    return this.bench.opens(nameOf(fileName), this.load(bundle, fileName));
  }

  /** What is open stays until the new stage is, so a bad file costs nothing. */
  private async load(bundle: Bundle, fileName: string): Promise<void> {
    const { bench } = this;
    this.opening?.abort();
    const { signal } = (this.opening = new AbortController());
    const began = performance.now();
    const files = Object.fromEntries([...bundle].filter(([path]) => path !== fileName));
    try {
      const stage = await openStage(bundle.get(fileName) ?? new Uint8Array(), { fileName, files, signal });
      const opened = performance.now() - began;
      const preview = await bench.add(
        stage,
        await stage.client.call("document.describe", { doc: stage.doc }),
      );
      preview.timings.Composed = opened;
      [this.bundle, this.root, this.opening] = [bundle, fileName, undefined];
      bench.focus(preview);
      for (const other of bench.previews) if (other !== preview) bench.close(other);
    } catch (error) {
      if (!signal.aborted) throw error;
    }
  }
}
