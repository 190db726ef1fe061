// What both of scrim's wasm modules need of their host.

export interface HeapExports {
  memory: WebAssembly.Memory;
  _initialize(): void;
  scrim_allocate(size: number): number;
}

const WASI_NOT_SUPPORTED = 52;

export class Heap {
  constructor(private readonly exports: HeapExports) {
    exports._initialize();
  }

  /** Made afresh each time, as growth detaches older views. Past 2 GiB, wasm's numbers arrive negative. */
  view(pointer: number, size: number): Uint8Array<ArrayBuffer> {
    return new Uint8Array(this.exports.memory.buffer, pointer >>> 0, size >>> 0);
  }

  /** Up to its NUL. */
  text(pointer: number): string {
    const rest = new Uint8Array(this.exports.memory.buffer, pointer >>> 0);
    return new TextDecoder().decode(rest.subarray(0, rest.indexOf(0)));
  }

  copy(bytes: Uint8Array, name: string): number {
    const pointer = bytes.length < 2 ** 32 ? this.exports.scrim_allocate(bytes.length) : 0;
    if (pointer === 0) throw new Error(`${name}: out of memory for its ${bytes.length} bytes`);
    this.view(pointer, bytes.length).set(bytes);
    return pointer;
  }

  /** As an array of `scrim_file`. */
  copyFiles(files: Map<string, Uint8Array>): number {
    const encoder = new TextEncoder();
    const words = [...files].flatMap(([name, bytes]) => [
      this.copy(encoder.encode(`${name}\0`), name),
      this.copy(bytes, name),
      bytes.length,
    ]);
    return this.copy(new Uint8Array(Uint32Array.from(words).buffer), "the list of files");
  }
}

/** The C library may link file calls that scrim never makes. Only the clock works. */
export function wasiImports(module: WebAssembly.Module, heap: () => Heap): WebAssembly.ModuleImports {
  const wasi: WebAssembly.ModuleImports = {};
  for (const { name } of WebAssembly.Module.imports(module)) wasi[name] = () => WASI_NOT_SUPPORTED;
  wasi.clock_time_get = (_clock: number, _precision: bigint, result: number) => {
    const nanoseconds = BigUint64Array.of(BigInt(Math.round(performance.now() * 1e6)));
    heap().view(result, 8).set(new Uint8Array(nanoseconds.buffer));
    return 0;
  };
  return wasi;
}
