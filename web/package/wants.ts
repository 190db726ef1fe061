// Decides which files to ask the caller for. A layer is not trusted, so no path that it names can become a URL or
// leave the caller's folder, even if the caller joins the path to a URL with no care.

const MOST_ASKED = 65_536;

const folderOf = (path: string) => path.split("/").slice(0, -1);

// URL parsers drop control characters and leading spaces, read %2e as a dot, and take "a:" for a scheme.
const UNSAFE = /^\s|^[^/]*:|\p{Cc}|(^|\/)(\.|%2e){1,2}\s*($|[/?#])|%2f|%5c/iu;

function join(folder: string[], path: string): string | undefined {
  const parts = [...folder];
  for (const part of path.split("/")) {
    if (part === ".." && parts.pop() === undefined) return undefined;
    if (part !== ".." && part !== "." && part !== "") parts.push(part);
  }
  const joined = parts.join("/");
  return joined && !UNSAFE.test(joined) ? joined : undefined;
}

const outerFile = (path: string) => (path.endsWith("]") ? path.replace(/\[.*/s, "") : path);

/** Where the file may be, in the order in which the resolver looks. */
function places(root: string, anchor: string, authored: string, byName: boolean): string[] {
  const path = outerFile(authored.replace(/:SDF_FORMAT_ARGS:.*/s, "")).replaceAll("\\", "/");
  const folders = [folderOf(outerFile(anchor)), folderOf(root)];
  // An absolute path is from its author's machine, and only the name is of use.
  const isAbsolute = /^(\/|[a-z]:\/|file:)/i.test(path);
  if (isAbsolute ? !byName : /^[a-z][a-z\d+.-]*:/i.test(path)) return [];
  const relative = isAbsolute ? path.replace(/^.*\//s, "") : path;
  return folders
    .slice(0, /^\.\.?\//.test(relative) ? 1 : 2)
    .flatMap((folder) => join(folder, relative) ?? []);
}

export class Wants {
  private readonly asked = new Set<string>();
  private readonly wanted = new Set<string>();
  private readonly root: string;

  /** `tree` has the root layer first, and grows as files arrive. */
  constructor(
    private readonly tree: ReadonlyMap<string, unknown>,
    private readonly byName: boolean,
  ) {
    [this.root = ""] = tree.keys();
  }

  /** Notes the first place for a path that has not been tried, and says whether there is one. */
  readonly awaits = (anchor: string, authored: string, found: string): boolean => {
    // The tiles of a set are each looked for under their own names.
    if (authored.includes("<UDIM>")) return false;
    if (anchor.endsWith("]") && outerFile(found) === outerFile(anchor)) return false;
    const place = places(this.root, anchor, authored, this.byName).find(
      (path) => this.tree.has(path) || !this.asked.has(path),
    );
    if (place === undefined || this.tree.has(place)) return false;
    this.wanted.add(place);
    return true;
  };

  /** The paths noted since the last call. */
  take(): string[] {
    const paths = [...this.wanted].sort();
    this.wanted.clear();
    for (const path of paths) this.asked.add(path);
    if (this.asked.size > MOST_ASKED) {
      throw new Error(`${this.root}: it names more than ${MOST_ASKED} files to fetch`);
    }
    return paths;
  }
}
