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

const LEAF = /^(Mesh|Cube|Sphere|Cylinder|Capsule|Cone|Plane|Camera|\w+Light)(_1)?$/;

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

/** A stage whose name lacks a USD extension would not be listed. */
export function askForStagePath(
  title: string,
  verb: string,
  value: string,
  work: (path: string) => Promise<unknown>,
): Promise<void> {
  return askFor(title, verb, [{ label: "Path in the project", value }], ([path = ""]) =>
    work(/\.usd[acz]?$/i.test(path) ? path : `${path}.usda`),
  );
}

async function write(preview: Preview, path?: string): Promise<void> {
  const { client, doc } = preview.stage;
  const before = preview.document.warning;
  if (!(await insisting("Overwrite", (overwrite) => client.call("document.save", { doc, path, overwrite }))))
    return;
  await preview.readDocument();
  const { name, warning } = preview.document;
  if (warning && warning !== before) tell(`Saved ${name}. ${warning}`, "fault");
  else tell(`Saved ${name}`);
}

export async function save(preview: Preview, elsewhere = false): Promise<void> {
  if (!elsewhere && preview.document.file) await write(preview);
  else await askForStagePath("Save as", "Save", await placeOf(preview), (path) => write(preview, path));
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

/** A new prim goes under the selection, or beside it if that is a shape, a light or a camera. */
async function parentFor({ stage, selection }: Preview): Promise<string> {
  if (!selection) return "/";
  return LEAF.test((await stage.prim(selection)).type_name) ? parentOf(selection) : selection;
}

export async function addPrim(preview: Preview): Promise<void> {
  const fields = [
    { label: "Name" },
    { label: "Type", optional: true, suggestions: TYPES, placeholder: "Xform, Cube, Sphere, Camera…" },
    { label: "Parent", value: await parentFor(preview) },
    { label: "Reference", optional: true, placeholder: "None, or a file such as ./part.usda" },
  ];
  await askFor("Add a prim", "Add", fields, async ([name = "", type, parent = "/", reference]) => {
    const type_name = type === "" ? (reference ? undefined : "Xform") : type;
    await preview.apply(`Add ${name}`, {
      op: "AddPrim",
      parent_path: parent,
      name,
      type_name,
      ...(reference && { reference }),
    });
    preview.select(childOf(parent, name));
  });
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
  await askFor("Rename or reparent", "Move", fields, ([name = "", parent = "/"]) =>
    movePrim(preview, path, childOf(parent, name)),
  );
}

export async function addAttribute(preview: Preview, path: string): Promise<void> {
  const types = "bool int float double string token asset float3 double3 color3f color3f[]".split(" ");
  const fields = [{ label: "Name" }, { label: "Type", suggestions: types }, { label: "Value, as in USDA" }];
  await askFor("Add an attribute", "Add", fields, ([name = "", type_name = "", value = ""]) =>
    preview.apply(`Set ${name}`, { op: "SetAttribute", path, name, type_name, value, stage_units: true }),
  );
}
