// The open documents, views and cameras of a project, kept by the server for the next visit.
import type { Layer } from "../stage/methods.js";
import type { Lighting } from "./picture.js";
import type { Preview } from "./preview.js";
import { LAYERS, type ViewSettings } from "./view.js";
import type { Workbench } from "./workbench.js";

export const WORKSPACE_VERSION = 1;

interface Kept {
  /** From the project's folder, which may move. */
  path: string;
  focused: boolean;
  layer: Layer;
  lighting: Lighting;
  selection: string | null;
  time?: number;
  views: ViewSettings[];
}

export function describeWorkspace({ previews, focused, server }: Workbench): string {
  const folder = `${server?.folder ?? ""}/`;
  const kept = previews.flatMap((preview): Kept[] => {
    const { document, layer, picture, selection, time, views } = preview;
    if (!document.file) return [];
    const path = document.file.startsWith(folder) ? document.file.slice(folder.length) : document.file;
    return [
      {
        path,
        focused: preview === focused,
        layer,
        lighting: picture.lighting,
        selection,
        time,
        views: views.map(({ settings }) => settings),
      },
    ];
  });
  return JSON.stringify({ previews: kept });
}

function checkedView({ mode, text, camera, pose }: Partial<ViewSettings>): ViewSettings {
  return {
    mode: mode === "text" ? mode : "visual",
    text: text === "@composed@" ? text : checkedLayer(text),
    camera: typeof camera === "string" ? camera : "",
    pose: pose?.length === 6 && pose.every(Number.isFinite) ? pose : null,
  };
}

function checkedLayer(layer: unknown): Layer {
  return LAYERS.find(([name]) => name === layer)?.[0] ?? "@root@";
}

async function restore(
  bench: Workbench,
  preview: Preview,
  { layer, lighting, selection, time, views }: Kept,
): Promise<void> {
  preview.layer = checkedLayer(layer);
  await preview.light(lighting === "stage" ? lighting : "studio");
  for (const view of views) bench.addView(preview, checkedView(view));
  if (time !== undefined) await preview.setTime(time);
  if (selection) preview.select((await preview.stage.prim(selection)).path);
}

/** Whatever does not come back, because its file has gone or the record is damaged, is left out. */
export async function restoreWorkspace(
  bench: Workbench,
  state: string,
  open: (path: string) => Promise<Preview>,
): Promise<void> {
  let focused: Preview | undefined;
  try {
    for (const kept of (JSON.parse(state) as { previews: Kept[] }).previews) {
      const preview = await open(kept.path).catch(() => undefined);
      if (preview) await restore(bench, preview, kept).catch(() => undefined);
      if (kept.focused) focused = preview;
    }
  } catch (error) {
    console.warn("The saved workspace is damaged:", error);
  }
  bench.focus(focused ?? bench.previews.at(-1));
}
