// Takes private copies of the caller's files, given or fetched.
import { messageOf } from "../messages.js";
import type { Files } from "./job.js";
import type { BinaryInput, FetchFile, SourceOptions } from "./types.js";

const FETCHES_AT_ONCE = 16;

// Object stores answer 403 for a key that does not exist.
const ABSENT = [403, 404, 410];

/** By tag, since `instanceof` fails for an object from another frame or context. */
const kindOf = (value: unknown) => Object.prototype.toString.call(value).slice("[object ".length, -1);

/** A buffer is copied before this returns, so its owner may reuse it at once. */
async function copy(input: BinaryInput, name: string): Promise<Uint8Array<ArrayBuffer>> {
  if (ArrayBuffer.isView(input))
    return new Uint8Array(input.buffer, input.byteOffset, input.byteLength).slice();
  const kind = kindOf(input);
  if (kind.endsWith("ArrayBuffer")) return new Uint8Array(input as ArrayBuffer).slice();
  if (kind === "Blob" || kind === "File") return new Uint8Array(await (input as Blob).arrayBuffer());
  throw new TypeError(`${name}: expected the file's bytes (an ArrayBuffer, a view or a Blob), not ${kind}`);
}

export async function readInputs(source: BinaryInput, options: SourceOptions) {
  const fileName = options.fileName ?? (kindOf(source) === "File" ? (source as File).name : "scene.usd");
  const given = options.files ?? {};
  const entries =
    kindOf(given) === "Map"
      ? [...(given as ReadonlyMap<string, BinaryInput>)]
      : Object.entries(given as Record<string, BinaryInput>);
  const [bytes, ...files] = await Promise.all([
    copy(source, fileName),
    ...entries.map(async ([path, input]) => [path, await copy(input, path)] as const),
  ]);
  return { fileName, bytes, files: Object.fromEntries(files) };
}

/** Nothing if the file does not exist. */
async function fetchFile(fetch: FetchFile, path: string, signal: AbortSignal) {
  try {
    const answer = await fetch(path, signal);
    if (answer === null || answer === undefined) return undefined;
    if (!("status" in answer)) return await copy(answer, "the answer");
    // A single-page app's server gives its page for any path that it does not know.
    const isPage = answer.ok && answer.headers.get("Content-Type")?.startsWith("text/html");
    if (answer.ok && !isPage) return new Uint8Array(await answer.arrayBuffer());
    await answer.body?.cancel();
    if (isPage || ABSENT.includes(answer.status)) return undefined;
    throw new Error(`HTTP status ${answer.status}`);
  } catch (cause) {
    if ((cause as { code?: unknown } | null)?.code === "ENOENT") return undefined;
    throw new Error(`Cannot fetch ${path}: ${messageOf(cause)}`, { cause });
  }
}

export async function fetchFiles(fetch: FetchFile, paths: string[], signal: AbortSignal): Promise<Files> {
  const found = new Map<string, Uint8Array<ArrayBuffer>>();
  const queue = paths.values();
  const drain = async () => {
    for (const path of queue) {
      signal.throwIfAborted();
      const bytes = await fetchFile(fetch, path, signal);
      if (bytes) found.set(path, bytes);
    }
  };
  await Promise.all(Array.from({ length: FETCHES_AT_ONCE }, drain));
  return Object.fromEntries(found);
}

export const buffersOf = (files: Files): ArrayBuffer[] => Object.values(files).map(({ buffer }) => buffer);
