// One WebGL context that draws every view in turn. A view that is hidden or unchanged costs nothing.
import { Engine } from "@babylonjs/core/Engines/engine.js";

import { type Size, withinBudget } from "./budget.js";
import { h } from "./dom.js";

export interface Surface {
  /** In device pixels, or null while it is hidden. */
  wantedSize(): Size | null;
  /** Draws if it has to, and says whether it will have to again. */
  draw(size: Size): boolean;
  invalidate(): void;
}

export class Renderer {
  readonly surfaces = new Set<Surface>();
  private made?: Engine;
  private due = false;

  /** Made on first use, so that an empty page needs no WebGL. */
  get engine(): Engine {
    if (this.made) return this.made;
    this.made = new Engine(h("canvas"), true, { useHighPrecisionMatrix: true, alpha: false });
    this.made.onContextRestoredObservable.add(() => {
      for (const surface of this.surfaces) surface.invalidate();
    });
    return this.made;
  }

  wake(): void {
    if (this.due) return;
    this.due = true;
    requestAnimationFrame(() => {
      this.due = false;
      this.draw();
    });
  }

  /** Draws now. A tab in the background gets no animation frames, and may still be asked for a picture. */
  draw(): void {
    const visible = [...this.surfaces].flatMap((surface) => {
      const size = surface.wantedSize();
      return size ? { surface, size } : [];
    });
    const sizes = withinBudget(visible.map(({ size }) => size));
    for (const [i, { surface, size }] of visible.entries()) if (surface.draw(sizes[i] ?? size)) this.wake();
  }
}
