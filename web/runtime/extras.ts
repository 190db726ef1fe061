// Code that few files need is a module of its own (see extras.txt). Until it is linked, the core has stand-ins
// that throw, and the extraction starts over once it has come.

export const EXTRAS_FILE = "scrim-extras.wasm";

/** It can be posted to a worker. */
export interface Modules {
  core: WebAssembly.Module;
  extras?: WebAssembly.Module;
}

export class NeedsExtras extends Error {}

/** The halves import from each other under the name of their build. */
const joining = (module: WebAssembly.Module) =>
  WebAssembly.Module.imports(module).filter((wanted) => wanted.module.startsWith("scrim-"));

function standIn(): never {
  throw new NeedsExtras();
}

export async function instantiate(
  { core, extras }: Modules,
  imports: WebAssembly.Imports,
): Promise<WebAssembly.Exports> {
  const missing = joining(core);
  const build = missing[0]?.module ?? "";
  if (extras && joining(extras)[0]?.module !== build) {
    throw new Error(
      `${EXTRAS_FILE} is from another build of scrim; copy all of the runtime's files together`,
    );
  }
  const standIns = Object.fromEntries(missing.map(({ name }) => [name, standIn]));
  const { exports } = await WebAssembly.instantiate(core, { ...imports, [build]: standIns });
  if (extras) await WebAssembly.instantiate(extras, { [build]: exports });
  return exports;
}
