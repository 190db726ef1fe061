// The part of a stage's hierarchy that has been unfolded. Children are read only when they are to be seen.
import type { PrimSummary } from "../stage/methods.js";
import type { Stage } from "../stage/stage.js";
import { isWithin, parentOf } from "./paths.js";

export interface Row {
  prim: PrimSummary;
  depth: number;
  /** Its place among its siblings, from 0, and their number. */
  place: number;
  siblings: number;
}

export class Outline {
  readonly unfolded = new Set<string>();
  private readonly lists = new Map<string, Promise<PrimSummary[]>>();

  reveal(path: string): void {
    for (let above = parentOf(path); above !== "/"; above = parentOf(above)) this.unfolded.add(above);
  }

  /** Drops what a resync of these prims may have changed, including the parent's count of children. */
  forget(resynced: string[]): void {
    if (resynced.length > 100) this.lists.clear();
    for (const path of resynced) {
      for (const listed of this.lists.keys()) if (isWithin(listed, path)) this.lists.delete(listed);
      this.lists.delete(parentOf(path));
      this.lists.delete(parentOf(parentOf(path)));
    }
  }

  async rows(stage: Stage, parent = "/", depth = 0, rows: Row[] = []): Promise<Row[]> {
    const prims = await this.children(stage, parent);
    for (const [place, prim] of prims.entries()) {
      rows.push({ prim, depth, place, siblings: prims.length });
      if (prim.child_count && this.unfolded.has(prim.path))
        await this.rows(stage, prim.path, depth + 1, rows);
    }
    return rows;
  }

  /** Unfolds from the top for as long as there is only one way to go. */
  async unfoldStem(stage: Stage): Promise<void> {
    for (let path = "/"; ;) {
      const prims = await this.children(stage, path);
      const [only, another] = path === "/" ? prims.filter((prim) => prim.child_count) : prims;
      if (!only || another) return;
      this.unfolded.add((path = only.path));
    }
  }

  private children(stage: Stage, path: string): Promise<PrimSummary[]> {
    // A prim that has just gone has no children, and its notice is on the way.
    const list =
      this.lists.get(path) ??
      stage.children(path).then(
        ({ prims }) => prims,
        () => [],
      );
    this.lists.set(path, list);
    return list;
  }
}
