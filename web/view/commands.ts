// What buttons and keys do to a document. Every change is a batch of typed ops on the preview's layer.
import { RpcError } from "../stage/client.js";
import { ask, askFor, tell } from "./dialogs.js";
import { download, note } from "./dom.js";
import { childOf, nameOf, parentOf } from "./paths.js";
import type { Preview } from "./preview.js";

const TYPES =
  "Xform Scope Cube Sphere Cylinder Capsule Cone Plane Camera SphereLight RectLight DistantLight Material".split(
    " ",
  );

/** Runs `work`, and if that would lose something, runs it again with force once the user agrees. */
export async function insisting(verb: string, work: (force: boolean) => Promise<unknown>): Promise<boolean> {
  try {
    await work(false);
  } catch (error) {
    if (!(error instanceof RpcError) || error.kind !== "conflict") throw error;
    if (!(await ask(`${verb}?`, [note(error.message)], [verb]))) return false;
    await work(true);
  }
  return true;
}

export async function undo({ stage, document }: Preview): Promise<void> {
  if (document.undo_count) await stage.undo();
}

export async function redo({ stage, document }: Preview): Promise<void> {
  if (document.redo_count) await stage.redo();
}

/** Its file, from the project's folder. */
async function placeOf({ stage, document }: Preview): Promise<string> {
  const { folder } = await stage.client.call("server.describe", {});
  return document.file?.startsWith(`${folder}/`) ? document.file.slice(folder.length + 1) : document.name;
}

export async function save(preview: Preview, elsewhere = false): Promise<void> {
  const { stage, document } = preview;
  const answers =
    elsewhere || !document.file
      ? await askFor("Save as", "Save", [{ label: "Path in the project", value: await placeOf(preview) }])
      : [];
  if (!answers) return;
  const write = (overwrite: boolean) =>
    stage.client.call("document.save", { doc: stage.doc, path: answers[0], overwrite });
  if (!(await insisting("Overwrite", write))) return;
  await preview.readDocument();
  tell(`Saved ${preview.document.name}`);
}

export async function reload({ stage }: Preview): Promise<void> {
  await insisting("Discard edits", (discard) =>
    stage.client.call("document.reload", { doc: stage.doc, discard }),
  );
}

export async function exportAs({ stage, document }: Preview): Promise<void> {
  const format = await ask(
    "Download",
    [note("The stage as it is now, with its variants and images, in one file.")],
    ["USDZ", "GLB"],
  );
  if (!format) return;
  const extension = format === "GLB" ? "glb" : "usdz";
  download(`${document.name.replace(/\.usd[acz]?$/i, "")}.${extension}`, await stage.export(extension));
}

export async function addPrim(preview: Preview): Promise<void> {
  const answers = await askFor("Add a prim", "Add", [
    { label: "Name" },
    { label: "Type", optional: true, suggestions: TYPES },
    { label: "Parent", value: preview.selection ?? "/" },
    { label: "Reference, such as ./part.usda", optional: true },
  ]);
  if (!answers) return;
  const [name = "", type, parent = "/", reference] = answers;
  const type_name = type === "" ? (reference ? undefined : "Xform") : type;
  await preview.apply(`Add ${name}`, {
    op: "AddPrim",
    parent_path: parent,
    name,
    type_name,
    ...(reference && { reference }),
  });
  preview.select(childOf(parent, name));
}

/** A prim that another layer defines cannot be removed from this one, but it can be switched off. */
export async function removePrim(preview: Preview): Promise<void> {
  const { stage, layer, selection: path } = preview;
  if (!path) return;
  const { scope } = await stage.client.call("document.resolve", { doc: stage.doc, layer, path });
  const why = note(
    `${path} comes from a reference, a variant or another layer, so this layer cannot remove it.`,
  );
  if (scope === "local") await preview.apply(`Remove ${nameOf(path)}`, { op: "RemovePrim", path });
  else if (await ask("Deactivate it instead?", [why], ["Deactivate"])) await setActive(preview, path, false);
}

export function setActive(preview: Preview, path: string, active: boolean): Promise<void> {
  return preview.apply(`${active ? "Activate" : "Deactivate"} ${nameOf(path)}`, {
    op: "SetActive",
    path,
    active,
  });
}

export async function movePrim(preview: Preview, from: string, to: string): Promise<void> {
  if (from === to) return;
  const verb = parentOf(from) === parentOf(to) ? "Rename" : "Reparent";
  await preview.apply(`${verb} ${nameOf(from)}`, { op: "MovePrim", from_path: from, to_path: to });
  preview.moved(from, to);
}

export async function renamePrim(preview: Preview): Promise<void> {
  const path = preview.selection;
  if (!path) return;
  const fields = [
    { label: "Name", value: nameOf(path) },
    { label: "Parent", value: parentOf(path) },
  ];
  const [name, parent] = (await askFor("Rename or reparent", "Move", fields)) ?? [];
  if (name && parent) await movePrim(preview, path, childOf(parent, name));
}

export async function addAttribute(preview: Preview, path: string): Promise<void> {
  const types = "bool int float double string token asset float3 double3 color3f color3f[]".split(" ");
  const fields = [{ label: "Name" }, { label: "Type", suggestions: types }, { label: "Value, as in USDA" }];
  const [name, type_name = "", value = ""] = (await askFor("Add an attribute", "Add", fields)) ?? [];
  if (name)
    await preview.apply(`Set ${name}`, {
      op: "SetAttribute",
      path,
      name,
      type_name,
      value,
      stage_units: true,
    });
}
