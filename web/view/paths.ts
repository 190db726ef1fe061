// Paths of prims and of files, which both part at slashes.

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

export function parentOf(path: string): string {
  return path.slice(0, Math.max(path.lastIndexOf("/"), 0)) || "/";
}

export function childOf(parent: string, name: string): string {
  return `${parent === "/" ? "" : parent}/${name}`;
}

/** A path is within itself. */
export function isWithin(path: string, ancestor: string): boolean {
  return path === ancestor || path.startsWith(childOf(ancestor, ""));
}
