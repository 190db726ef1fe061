// Drives bridge.c. Each extraction has an instance of its own, so a trap spoils no other request and the
// heap, which wasm can never shrink, is given back.
import { type Extraction, parseDescription, parseReport } from "../messages.js";

interface Bridge {
  memory: WebAssembly.Memory;
  _initialize(): void;
  scrim_allocate(size: number): number;
  scrim_extract(
    files: number,
    count: number,
    nameFallback: boolean,
    subdivide: number,
    asks: boolean,
  ): number;
}

/** Whether a file may yet come for `authored` in the layer `anchor`. `found` is what answers to it now, or "". */
export type Awaits = (anchor: string, authored: string, found: string) => boolean;

const WASI_NOT_SUPPORTED = 52;
const LARGEST_BLOCK = 1 << 24;

/** Collects output of unknown length in growing blocks, and joins them once. */
class Stream {
  private readonly blocks: Uint8Array[] = [];
  private room = new Uint8Array(0);
  private size = 0;

  write(bytes: Uint8Array): void {
    const fitting = bytes.subarray(0, this.room.length);
    this.room.set(fitting);
    this.room = this.room.subarray(fitting.length);
    this.size += fitting.length;
    const rest = bytes.subarray(fitting.length);
    if (rest.length === 0) return;
    this.room = new Uint8Array(Math.max(rest.length, Math.min(this.size, LARGEST_BLOCK)));
    this.blocks.push(this.room);
    this.write(rest);
  }

  join(): ArrayBuffer {
    const whole = new Uint8Array(this.size);
    let offset = 0;
    for (const block of this.blocks.splice(0)) {
      whole.set(block.subarray(0, this.size - offset), offset);
      offset += block.length;
    }
    return whole.buffer;
  }
}

export class Session {
  private bridge!: Bridge;
  // In the order of bridge.c's `stream`.
  private readonly streams = [new Stream(), new Stream(), new Stream(), new Stream(), new Stream()] as const;
  private table = 0;
  private fileCount = 0;
  private copyMs = 0;
  private awaits: Awaits | undefined;

  static async start(module: WebAssembly.Module): Promise<Session> {
    const session = new Session();
    const instance = await WebAssembly.instantiate(module, session.imports(module));
    session.bridge = instance.exports as unknown as Bridge;
    session.bridge._initialize();
    return session;
  }

  /** Copies the files into the heap. The first is the root layer. */
  stage(files: Map<string, Uint8Array>): void {
    const encoder = new TextEncoder();
    const words = [...files].flatMap(([name, bytes]) => [
      this.copyIn(encoder.encode(`${name}\0`), name),
      this.copyIn(bytes, name),
      bytes.length,
    ]);
    this.table = this.copyIn(new Uint8Array(Uint32Array.from(words).buffer), "the list of files");
    this.fileCount = files.size;
  }

  /** With `awaits`, it stops early and gives nothing if any file is awaited. */
  extract(nameFallback: boolean, subdivide: number): Extraction;
  extract(nameFallback: boolean, subdivide: number, awaits?: Awaits): Extraction | undefined;
  extract(nameFallback: boolean, subdivide: number, awaits?: Awaits): Extraction | undefined {
    this.awaits = awaits;
    const [commands, data, report, description, error] = this.streams;
    if (!this.bridge.scrim_extract(this.table, this.fileCount, nameFallback, subdivide, !!awaits)) {
      const message = new TextDecoder().decode(error.join());
      if (awaits && !message) return undefined;
      throw new Error(message);
    }
    const start = performance.now();
    const extraction = {
      commands: commands.join(),
      data: data.join(),
      report: parseReport(report.join()),
      description: parseDescription(description.join()),
    };
    extraction.report.timings.heapCopyMs = this.copyMs + performance.now() - start;
    return extraction;
  }

  /** Made afresh each time, as growth detaches older views. Past 2 GiB, wasm's numbers arrive negative. */
  private heap(pointer: number, size: number): Uint8Array {
    return new Uint8Array(this.bridge.memory.buffer, pointer >>> 0, size >>> 0);
  }

  private text(pointer: number): string {
    const rest = new Uint8Array(this.bridge.memory.buffer, pointer >>> 0);
    return new TextDecoder().decode(rest.subarray(0, rest.indexOf(0)));
  }

  private copyIn(bytes: Uint8Array, name: string): number {
    const start = performance.now();
    const pointer = bytes.length < 2 ** 32 ? this.bridge.scrim_allocate(bytes.length) : 0;
    if (pointer === 0) throw new Error(`${name}: out of memory for its ${bytes.length} bytes`);
    this.heap(pointer, bytes.length).set(bytes);
    this.copyMs += performance.now() - start;
    return pointer;
  }

  private imports(module: WebAssembly.Module): WebAssembly.Imports {
    // The C library links a few file calls that scrim never makes.
    const wasi: WebAssembly.ModuleImports = {};
    for (const { name } of WebAssembly.Module.imports(module)) wasi[name] = () => WASI_NOT_SUPPORTED;
    wasi.clock_time_get = (_clock: number, _precision: bigint, result: number) => {
      const nanoseconds = BigInt(Math.round(performance.now() * 1e6));
      new DataView(this.bridge.memory.buffer).setBigUint64(result >>> 0, nanoseconds, true);
      return 0;
    };
    const write = (stream: 0 | 1 | 2 | 3 | 4, pointer: number, size: number) => {
      this.streams[stream].write(this.heap(pointer, size));
    };
    const awaits = (anchor: number, authored: number, found: number) =>
      this.awaits?.(this.text(anchor), this.text(authored), this.text(found));
    return { wasi_snapshot_preview1: wasi, scrim: { write, awaits } };
  }
}

/** Names the file in a trap, or in a RangeError, which is the browser refusing memory or stack. */
export function explain(cause: unknown, fileName: string): unknown {
  if (!(cause instanceof WebAssembly.RuntimeError || cause instanceof RangeError)) return cause;
  return new Error(`${fileName}: extraction stopped: ${cause.message}`, { cause });
}

export function checkSubdivisions(given: number | string): number {
  const levels = Number(given);
  if (Number.isInteger(levels) && levels >= 0 && levels <= 12) return levels;
  throw new Error(`subdivide takes a whole number up to 12, not "${given}"`);
}
