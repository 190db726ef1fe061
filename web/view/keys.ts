// The keys that work anywhere in the page, and the list that tells of them.
import { addPrim, redo, removePrim, renamePrim, save, undo } from "./commands.js";
import { ask } from "./dialogs.js";
import { type Action, facts } from "./dom.js";
import type { Preview } from "./preview.js";
import type { Workbench } from "./workbench.js";

const VIEWING = {
  "Drag, arrows": "Orbit",
  "Right drag, Shift": "Pan",
  "Wheel, + and −": "Zoom",
  "F, A": "Frame the selection, or all",
  "/": "Search prims",
  Space: "Play or pause",
  Escape: "Select nothing",
};

const EDITING = {
  "W, E, R": "Move, rotate, scale. Shift snaps",
  "N, F2, Delete": "Add, rename or reparent, remove",
  "Ctrl+Z": "Undo; with Shift, redo",
  "Ctrl+S": "Save; with Shift, save as",
};

export function showKeys(bench: Workbench): Promise<unknown> {
  return ask("Keys", [facts({ ...VIEWING, ...(bench.edits && EDITING) })], []);
}

function editingKeys(bench: Workbench, preview: Preview): Record<string, Action> {
  return {
    w: bench.chooseTool.bind(bench, "move"),
    e: bench.chooseTool.bind(bench, "rotate"),
    r: bench.chooseTool.bind(bench, "scale"),
    n: () => addPrim(preview),
    f2: () => renamePrim(preview),
    delete: () => removePrim(preview),
    "ctrl+z": () => undo(preview),
    "ctrl+shift+z": () => redo(preview),
    "ctrl+y": () => redo(preview),
    "ctrl+s": () => save(preview),
    "ctrl+shift+s": () => save(preview, true),
  };
}

/** Whether the focused control has its own use for a key. */
function isTaken(target: Element, chord: string): boolean {
  if (target.closest("dialog")) return true;
  if (target instanceof HTMLInputElement && /text|search/.test(target.type)) {
    return (
      !/^ctrl\+(shift\+)?s$/.test(chord) &&
      !(/^ctrl\+(shift\+)?[zy]$/.test(chord) && target.value === target.defaultValue)
    );
  }
  if (target instanceof HTMLSelectElement) return !chord.startsWith("ctrl+");
  return chord === " " && target.matches("button, summary, [type=checkbox], [type=color], .text");
}

export function listenForKeys(bench: Workbench, more: Record<string, Action>): void {
  addEventListener("keydown", (event) => {
    const preview = bench.focused;
    const control = event.ctrlKey || event.metaKey;
    const chord = (control ? `ctrl+${event.shiftKey ? "shift+" : ""}` : "") + event.key.toLowerCase();
    if (!preview || event.altKey || isTaken(event.target as Element, chord)) return;
    const keys: Record<string, Action> = {
      f: () => preview.focusedView?.frame(preview.selection),
      a: () => preview.focusedView?.frame(null),
      escape: preview.select.bind(preview, null),
      "?": () => showKeys(bench),
      ...more,
      ...(bench.edits && editingKeys(bench, preview)),
    };
    const action = keys[chord];
    if (!action) return;
    event.preventDefault();
    // What has been typed is committed first, so that it is saved too.
    if (control && event.target instanceof HTMLInputElement) event.target.dispatchEvent(new Event("change"));
    void action();
  });
}
