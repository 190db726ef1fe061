// Answers to an agent that asks, through the server, what this tab shows.
import type { Question } from "./methods.js";
import type { Preview } from "./preview.js";
import type { Workbench } from "./workbench.js";

const PATIENCE_MS = 18_000;

function inspect({ previews, focused }: Workbench): object {
  return {
    focused_view: focused?.focusedView?.id ?? null,
    previews: previews.map(({ stage, layer, picture, selection, views }) => ({
      preview: stage.preview,
      doc: stage.doc,
      edit_target: layer,
      generation: picture.generation,
      projection_ready: picture.ready,
      selection: selection ? [selection] : [],
      views: views.map((view) => ({
        view: view.id,
        mode: view.settings.mode,
        visible: view.element.isConnected,
        width: view.canvas.width,
        height: view.canvas.height,
      })),
    })),
  };
}

async function screenshot(bench: Workbench, { view: id, frame }: Question["params"]): Promise<object> {
  const view =
    id === undefined
      ? bench.focused?.focusedView
      : bench.previews.flatMap(({ views }) => views).find((view) => view.id === id);
  if (!view)
    throw new Error(
      id === undefined ? "no document is shown; viewport.show comes first" : `there is no view ${id}`,
    );
  if (view.settings.mode !== "visual") throw new Error(`view ${view.id} shows text`);
  const { canvas, preview } = view;
  if (preview !== bench.focused) bench.focus(preview);
  if (frame !== undefined) {
    await preview.stage.prim(frame);
    view.frame(frame === "/" ? null : frame);
  }
  const deadline = performance.now() + PATIENCE_MS;
  for (;;) {
    bench.renderer.draw();
    if (view.current) break;
    if (performance.now() > deadline) throw new Error("the view is still being drawn");
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  const { stage, picture } = preview;
  const png = canvas.toDataURL("image/png").split(",")[1];
  return {
    view: view.id,
    preview: stage.preview,
    doc: stage.doc,
    generation: picture.generation,
    width: canvas.width,
    height: canvas.height,
    png,
  };
}

export async function answer(
  bench: Workbench,
  { method, params }: Question,
  show: (doc: number) => Promise<Preview>,
): Promise<object> {
  if (method === "screenshot") return screenshot(bench, params);
  if (method === "show") bench.focus(await show(params.doc ?? 0));
  return inspect(bench);
}
