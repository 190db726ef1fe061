// Files that the user drops or chooses: loose ones, folders and zips, and which of them is the stage.
import { unzipSync } from "fflate";

import { ask } from "./dialogs.js";
import { h, note } from "./dom.js";
import { nameOf } from "./paths.js";

/** Contents by relative path. */
export type Bundle = Map<string, Uint8Array>;

const MOST_BYTES = 2 ** 30;
const MOST_FILES = 20_000;

/** What file managers and version control leave lying about. */
const isClutter = (path: string) => /(^|\/)(\.[^./]|__MACOSX\/)/.test(path);

class Gathering {
  readonly bundle: Bundle = new Map();
  private bytes = 0;
  private files = 0;

  admit(path: string, size: number): boolean {
    if (isClutter(path) || path.endsWith("/")) return false;
    if ((this.bytes += size) > MOST_BYTES)
      throw new Error(`${path} takes these files past 1 GiB, the most that a page opens.`);
    if (++this.files > MOST_FILES)
      throw new Error(`There are over ${MOST_FILES.toLocaleString()} files, the most that a page opens.`);
    return true;
  }

  async add(path: string, file: File): Promise<void> {
    if (!this.admit(path, file.size)) return;
    const bytes = new Uint8Array(await file.arrayBuffer());
    if (!/^[^/]*\.zip$/i.test(path)) this.bundle.set(path, bytes);
    else
      for (const [name, contents] of Object.entries(this.unzip(path, bytes)))
        this.bundle.set(name.replaceAll("\\", "/"), contents);
  }

  async addEntry(entry: FileSystemEntry): Promise<void> {
    const path = entry.fullPath.slice(1);
    if (isClutter(path)) return;
    if (entry.isFile)
      return this.add(
        path,
        await new Promise((...settle) => {
          (entry as FileSystemFileEntry).file(...settle);
        }),
      );
    const reader = (entry as FileSystemDirectoryEntry).createReader();
    const next = () =>
      new Promise<FileSystemEntry[]>((...settle) => {
        reader.readEntries(...settle);
      });
    for (let batch = await next(); batch.length; batch = await next())
      for (const child of batch) await this.addEntry(child);
  }

  private unzip(path: string, bytes: Uint8Array): Record<string, Uint8Array> {
    try {
      return unzipSync(bytes, { filter: ({ name, originalSize }) => this.admit(name, originalSize) });
    } catch (cause) {
      throw new Error(`Cannot unpack ${path}: ${(cause as Error).message}`, { cause });
    }
  }
}

/** It must be called during the event, after which the browser empties the list. */
export async function readDrop({ items }: DataTransfer): Promise<Bundle> {
  const gathering = new Gathering();
  for (const item of [...items].map((item) => item.webkitGetAsEntry() ?? item.getAsFile())) {
    if (item instanceof File) await gathering.add(item.name, item);
    else if (item) await gathering.addEntry(item);
  }
  return gathering.bundle;
}

/** The bundle is empty if the user chooses nothing. */
export async function chooseFiles(folder: boolean): Promise<Bundle> {
  const input = h("input", { type: "file", multiple: true, webkitdirectory: folder });
  await new Promise((resolve) => {
    input.onchange = input.oncancel = resolve;
    input.click();
  });
  const gathering = new Gathering();
  for (const file of input.files ?? []) await gathering.add(file.webkitRelativePath || file.name, file);
  return gathering.bundle;
}

/** The layers, likeliest root first: those that no text layer names, then the shallow before the deep. */
function rankLayers(bundle: Bundle): { path: string; rank: number }[] {
  const paths = [...bundle.keys()].filter((path) => /\.usd[acz]?$/i.test(path));
  const named = new Set<string>();
  for (const path of paths) {
    const text = new TextDecoder().decode(bundle.get(path)?.subarray(0, 1 << 20));
    if (text.startsWith("#usda"))
      for (const [, asset = ""] of text.matchAll(/@([^@\n]+)@/g)) named.add(nameOf(asset));
  }
  const ranked = paths.map((path) => ({
    path,
    rank: path.split("/").length + (named.has(nameOf(path)) ? 1000 : 0),
  }));
  return ranked.sort((a, b) => a.rank - b.rank || a.path.localeCompare(b.path));
}

export function hasLayer(bundle: Bundle): boolean {
  return rankLayers(bundle).length > 0;
}

/** Asks only if there is no one likeliest, or `always`. Null means that the user declined. */
export async function chooseRoot(bundle: Bundle, always = false): Promise<string | null> {
  const layers = rankLayers(bundle);
  const [first, second] = layers;
  if (!first) throw new Error("None of these files is USD. A stage ends in .usd, .usda, .usdc or .usdz.");
  if (!always && first.rank !== second?.rank) return first.path;
  const list = h("select", { size: 8, "aria-label": "Stage" });
  for (const { path } of layers) list.add(new Option(path, path, false, path === first.path));
  return (
    (await ask(
      "Which is the stage?",
      [note("The other files are read as it refers to them."), list],
      ["Open"],
    )) && list.value
  );
}
