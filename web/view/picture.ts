// A preview's Babylon.js scene: what the patches say, a studio around it, and a tint over the selection.
import type { Engine } from "@babylonjs/core/Engines/engine.js";
import { PBRMaterial } from "@babylonjs/core/Materials/PBR/pbrMaterial.js";
import { Color3, Color4 } from "@babylonjs/core/Maths/math.color.js";
import { Matrix, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { Scene } from "@babylonjs/core/scene.js";

import { SceneApplier } from "../stage/babylon/applier.js";
import type { Patch } from "../stage/patch.js";
import type { Stage } from "../stage/stage.js";
import { Dome } from "./dome.js";
import { Studio } from "./studio.js";

export interface Box {
  min: Vector3;
  max: Vector3;
}

export type Lighting = "studio" | "stage";

const NOTHING: Box = { min: new Vector3(-1, 0, -1), max: new Vector3(1, 1, 1) };

export function cornersOf({ min, max }: Box): Vector3[] {
  return Array.from(
    { length: 8 },
    (_, i) => new Vector3((i & 1 ? max : min).x, (i & 2 ? max : min).y, (i & 4 ? max : min).z),
  );
}

function createTint(scene: Scene): PBRMaterial {
  const tint = new PBRMaterial("selection", scene);
  tint.unlit = true;
  tint.albedoColor = new Color3(1, 0.55, 0.1);
  tint.backFaceCulling = false;
  tint.zOffset = tint.zOffsetUnits = -2;
  return tint;
}

export class Picture {
  readonly scene: Scene;
  readonly applier: SceneApplier;
  readonly dome: Dome;
  /** Of everything, and of the selection, as `prepare()` last found them. */
  bounds = NOTHING;
  selectionBounds: Box | null = null;
  /** Where a drag that has not ended would take the selection, as a change of the world. */
  ghost: Matrix | null = null;
  lighting: Lighting = "studio";
  generation = 0;
  /** About images that the browser cannot decode. */
  readonly warnings = new Set<string>();
  private readonly studio: Studio;
  private readonly tint: PBRMaterial;
  private selection: string | null = null;
  private copies: { mesh: Mesh; home: Matrix }[] = [];
  private changed = true;
  private reselected = false;
  private whole = false;
  private decoding = 0;

  constructor(
    engine: Engine,
    private readonly invalidate: () => void,
  ) {
    this.scene = new Scene(engine);
    this.scene.detachControl();
    this.scene.useRightHandedSystem = true;
    this.scene.clearColor = new Color4(0.125, 0.133, 0.165, 1);
    this.studio = new Studio(this.scene);
    this.dome = new Dome(this.scene);
    this.tint = createTint(this.scene);
    this.applier = new SceneApplier(this.scene, {
      onMesh: (mesh) => (mesh.receiveShadows = true),
      onWarning: ({ message }) => this.warnings.add(message),
    });
  }

  /** Whether all that the stage has sent can be drawn, with its textures. */
  get ready(): boolean {
    return this.whole && !this.decoding;
  }

  apply(patch: Patch): void {
    this.dropCopies();
    this.applier.apply(patch);
    this.generation = patch.generation;
    this.whole = !patch.more;
    this.touch();
    if (!patch.images.length && !patch.materials.length) return;
    this.decoding++;
    void this.applier.whenReady().finally(() => {
      this.decoding--;
      this.invalidate();
    });
  }

  highlight(path: string | null): void {
    this.selection = path;
    this.reselected = true;
    this.invalidate();
  }

  light(lighting: Lighting): void {
    this.lighting = lighting;
    this.touch();
  }

  /** Brings the dome up to date with those of the stage. */
  async followDomes(stage: Stage, paths: string[]): Promise<void> {
    const wanted = this.lighting === "stage" ? paths : [];
    if (!wanted.length && !this.dome.path && !this.dome.fault) return;
    this.decoding++;
    if (await this.dome.follow(stage, wanted).finally(() => this.decoding--)) this.changed = true;
    this.invalidate();
  }

  drag(ghost: Matrix | null): void {
    this.ghost = ghost;
    this.invalidate();
  }

  /** Catches up with any number of changes at once. */
  prepare(): void {
    if (this.changed) this.fitStudio();
    if (this.changed || this.reselected) this.copySelection();
    this.changed = this.reselected = false;
    this.tint.alpha = this.ghost ? 0.6 : 0.3;
    for (const { mesh, home } of this.copies)
      mesh.freezeWorldMatrix(home.multiply(this.ghost ?? Matrix.Identity()));
  }

  dispose(): void {
    this.applier.dispose();
    this.scene.dispose();
  }

  private touch(): void {
    this.changed = true;
    this.invalidate();
  }

  private fitStudio(): void {
    const found = this.applier.bounds();
    const size = found ? Vector3.Distance(found.min, found.max) : 0;
    const { min, max } = (this.bounds = found && size > 0 && Number.isFinite(size) ? found : NOTHING);
    this.studio.fit(this.applier.meshes, Vector3.Center(min, max), Vector3.Distance(min, max) / 2, min.y);
    this.studio.switchLamps(this.lighting === "studio", this.dome.environment);
    for (const [path, light] of this.applier.lights) {
      // The dome stands in for its even glow, and for a preview's own light.
      const replaced = this.dome.path !== undefined && (path === this.dome.path || !path);
      const shines = this.lighting === "stage" && !replaced;
      if (light.isEnabled(false) !== shines) light.setEnabled(shines);
    }
  }

  private dropCopies(): void {
    for (const { mesh } of this.copies.splice(0)) mesh.dispose();
  }

  private copySelection(): void {
    this.dropCopies();
    this.selectionBounds = this.selection ? this.applier.bounds(this.selection) : null;
    this.copies = (this.selection ? this.applier.copies(this.selection) : []).map((mesh) => {
      // eslint-disable-next-line @typescript-eslint/no-unsafe-class-instance-assignment -- a mixin hides its base
      mesh.material = this.tint;
      mesh.useVertexColors = false;
      mesh.alwaysSelectAsActiveMesh = true;
      return { mesh, home: mesh.computeWorldMatrix(true).clone() };
    });
  }
}
