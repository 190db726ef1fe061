// One view of a preview: a camera and a canvas, or the document's text.
import type { Layer } from "../stage/methods.js";
import type { Size } from "./budget.js";
import { type Choice, fill, h, iconButton, merged, note, select, setAttributes, spinner } from "./dom.js";
import { Gizmo } from "./gizmo.js";
import { Lens } from "./lens.js";
import { listenForSteering, Orbit, type Pose } from "./orbit.js";
import { nameOf, parentOf } from "./paths.js";
import type { Preview } from "./preview.js";
import type { Surface } from "./renderer.js";
import type { Workbench } from "./workbench.js";

export interface ViewSettings {
  mode: "visual" | "text";
  text: Layer | "@composed@";
  /** An authored camera's path, or "" for the orbit. */
  camera: string;
  /** Null until the stage has been framed. */
  pose: Pose | null;
}

export const LAYERS: Choice<Layer>[] = [
  ["@root@", "Base"],
  ["@runtime@", "Runtime"],
  ["@view@", "View"],
];
const MODES: Choice<ViewSettings["mode"]>[] = [
  ["visual", "Visual"],
  ["text", "Text"],
];
const MOST_CHARACTERS = 4_000_000;

/** In blocks, of which the browser lays out only those in sight. */
function textBlocks(text: string): HTMLElement[] {
  const blocks = (text.slice(0, MOST_CHARACTERS).match(/(?:[^\n]*\n){1,200}|[^\n]+/g) ?? []).map((block) =>
    h("pre", {}, block),
  );
  return text.length > MOST_CHARACTERS
    ? [...blocks, note("The rest is too long to show. `scrim cat` prints it all.")]
    : blocks;
}

export class View implements Surface {
  readonly canvas = h("canvas", {
    tabindex: 0,
    role: "img",
    "aria-label": "The scene. Arrow keys orbit, and + and - zoom.",
  });
  readonly element = h("section", { class: "view", "aria-busy": true });
  readonly settings: ViewSettings;
  private readonly bar = h("div", { class: "bar" });
  private readonly text = h("div", {
    class: "text",
    tabindex: 0,
    role: "document",
    "aria-label": "USDA text",
  });
  private readonly remark = h("p", { class: "remark" });
  private readonly orbit: Orbit;
  private readonly gizmo: Gizmo;
  private readonly resizes = new ResizeObserver(this.invalidate.bind(this));
  private lens?: Lens;
  private dirty = true;

  constructor(
    readonly id: number,
    private readonly bench: Workbench,
    readonly preview: Preview,
    settings?: ViewSettings,
  ) {
    this.settings = { mode: "visual", text: "@root@", camera: "", pose: null, ...settings };
    this.orbit = new Orbit(preview.picture.scene);
    if (this.settings.pose) this.orbit.pose = this.settings.pose;
    this.gizmo = new Gizmo(preview, () => (bench.edits ? bench.tool : null));
    this.element.append(
      this.bar,
      h("div", { class: "surface" }, this.canvas, this.gizmo.element, this.remark, this.text, spinner()),
    );
    this.element.addEventListener("focusin", () => (preview.focusedView = this));
    listenForSteering(this.canvas, this.steer.bind(this), (event) => void this.pick(event));
    this.canvas.ondblclick = () => {
      this.frame(preview.selection);
    };
    this.resizes.observe(this.canvas);
    bench.renderer.surfaces.add(this);
  }

  /** Whether what it shows is all that the preview has been sent. */
  get current(): boolean {
    return !this.dirty && this.preview.picture.ready;
  }

  /** Brings the controls and the text up to date. */
  update(): void {
    const { settings, preview, bench } = this;
    const cameras = (preview.info?.cameras ?? []).map((path): Choice<string> => [path, nameOf(path)]);
    const visual = settings.mode === "visual";
    const choose =
      <Key extends keyof ViewSettings>(key: Key) =>
      (value: ViewSettings[Key]) => {
        settings[key] = value;
        preview.announce("layout");
      };
    setAttributes(this.element, {
      "data-mode": settings.mode,
      "aria-label": `View ${preview.views.indexOf(this) + 1}`,
    });
    fill(
      this.bar,
      select("Mode", MODES, settings.mode, choose("mode")),
      !visual && select("Text of", [...LAYERS, ["@composed@", "Composed"]], settings.text, choose("text")),
      visual &&
        cameras.length > 0 &&
        select("Camera", [["", "Orbit"], ...cameras], settings.camera, choose("camera")),
      h("span", { class: "gap" }),
      visual &&
        iconButton("frame", "Frame (F)", () => {
          this.frame(preview.selection);
        }),
      iconButton("split", "Add a view", () => bench.addView(preview, this.settings)),
      preview.views.length > 1 &&
        iconButton("close", "Close this view", () => {
          bench.closeView(this);
        }),
    );
    if (visual) this.invalidate();
    else void this.readText();
  }

  /** A prim with nothing to draw is framed by its place; without one, it is the stage. */
  frame(path: string | null): void {
    const { picture } = this.preview;
    picture.prepare();
    const place = path ? picture.applier.worldMatrix(path)?.getTranslation() : undefined;
    const box =
      (path ? picture.applier.bounds(path) : null) ?? (place ? { min: place, max: place } : picture.bounds);
    this.steer().frame(box, this.canvas.clientWidth / this.canvas.clientHeight || 1);
    this.settings.pose = this.orbit.pose;
  }

  invalidate(): void {
    this.dirty = true;
    if (this.settings.mode === "visual") this.element.ariaBusy = "true";
    this.bench.renderer.wake();
  }

  wantedSize(): Size | null {
    const { clientWidth, clientHeight } = this.canvas;
    return clientWidth && clientHeight
      ? [clientWidth * devicePixelRatio, clientHeight * devicePixelRatio]
      : null;
  }

  draw([width, height]: Size): boolean {
    const { canvas, settings } = this;
    const { picture, document, timings } = this.preview;
    const resized = canvas.width !== width || canvas.height !== height;
    if (!this.dirty && !resized) return false;
    const began = performance.now();
    const { scene, applier } = picture;
    const engine = scene.getEngine();
    picture.prepare();
    if (!settings.pose && picture.ready && applier.meshes.length) this.frame(null);
    else if (!settings.pose) this.orbit.frame(picture.bounds, width / height);
    else settings.pose = this.orbit.pose;

    engine.setSize(width, height);
    const camera = (scene.activeCamera =
      applier.cameras.get(settings.camera) ?? this.orbit.cameraFor(picture.bounds));
    // Shaders compile in the background, and until then a frame would have holes.
    this.dirty = !scene.isReady(true);
    if (this.dirty) return true;
    engine.beginFrame();
    scene.render();
    engine.endFrame();
    if (resized) Object.assign(canvas, { width, height });
    canvas
      .getContext("2d", { alpha: false })
      ?.drawImage(engine.getRenderingCanvas() as HTMLCanvasElement, 0, 0);
    this.lens = new Lens(camera.getViewMatrix().multiply(camera.getProjectionMatrix()), canvas);
    this.gizmo.draw(this.lens);
    this.remark.textContent = document.source_error ?? this.emptiness();
    this.element.ariaBusy = String(!this.current);
    timings["Last frame"] = performance.now() - began;
    return false;
  }

  dispose(): void {
    this.bench.renderer.surfaces.delete(this);
    this.resizes.disconnect();
    this.orbit.dispose();
    this.element.remove();
  }

  private emptiness(): string {
    const { ready, applier } = this.preview.picture;
    if (!ready || applier.meshes.length) return "";
    return `This stage has nothing to draw.${this.bench.edits ? " Add a prim with + under Prims, or press N." : ""}`;
  }

  /** Moving an authored camera leaves it as it is, and goes on from its place. */
  private steer(): Orbit {
    const { picture } = this.preview;
    const authored = picture.applier.cameras.get(this.settings.camera);
    if (authored) {
      this.orbit.takeOver(authored, picture.bounds);
      this.settings.camera = "";
      this.update();
    }
    this.settings.pose ??= this.orbit.pose;
    this.invalidate();
    this.bench.remember();
    return this.orbit;
  }

  /** Nothing inside an instance can be edited, so the editor picks the instance. */
  private async pick(event: PointerEvent): Promise<void> {
    const { lens, preview, bench } = this;
    if (!lens) return;
    let path = preview.picture.applier.pick(lens.rayThrough(lens.locate(event)))?.path ?? null;
    while (
      path &&
      bench.edits &&
      bench.client &&
      (await preview.stage.prim(path)).flags.includes("in_instance")
    )
      path = parentOf(path);
    preview.select(path);
  }

  /** If the document or the choice changes meanwhile, another reading follows this one. */
  private readonly readText = merged(async () => {
    this.element.ariaBusy = "true";
    const { stage } = this.preview;
    const layer = this.settings.text;
    const { text, generation } = await stage.client.call("document.text", { doc: stage.doc, layer });
    if (layer !== this.settings.text || generation < this.preview.document.generation) return;
    this.text.replaceChildren(...textBlocks(text));
    if (this.settings.mode === "text") this.element.ariaBusy = "false";
  });
}
