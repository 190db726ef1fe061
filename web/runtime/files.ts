// Turns a request's root layer and sidecars into one tree of files.

interface Given {
  fileName: string;
  bytes: Uint8Array;
  files?: Record<string, Uint8Array>;
}

function normalize(path: string): string {
  const parts = path.split(/[/\\]/).filter((part) => part !== "" && part !== ".");
  if (parts.length === 0 || /^[/\\]|\0/.test(path) || parts.includes("..")) {
    throw new Error(`"${path}" cannot name a file: give a relative path with no ".." in it`);
  }
  return parts.join("/");
}

function equal(a: Uint8Array, b: Uint8Array): boolean {
  return a.length === b.length && a.every((byte, i) => byte === b[i]);
}

/** The files by path, the root layer first. One may be given twice, as a dropped folder gives the root. */
export function gatherFiles({ fileName, bytes, files = {} }: Given): Map<string, Uint8Array> {
  const tree = new Map([[normalize(fileName), bytes]]);
  for (const [path, contents] of Object.entries(files)) {
    const name = normalize(path);
    const earlier = tree.get(name);
    if (earlier && !equal(earlier, contents)) throw new Error(`Two different files are named "${name}"`);
    tree.set(name, contents);
  }
  return tree;
}
