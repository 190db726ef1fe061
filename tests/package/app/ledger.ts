// Watches the browser's own calls, so that it does not depend on what a library believes it has released.

type Method = (this: unknown, ...parameters: unknown[]) => unknown;

function after(owner: object, name: string, note: (self: unknown, first: unknown, result: unknown) => void) {
  const methods = owner as Record<string, Method>;
  const original = methods[name] as Method;
  methods[name] = function (...parameters) {
    const result = original.apply(this, parameters);
    note(this, parameters[0], result);
    return result;
  };
}

export function keepLedger(): () => Record<string, number> {
  const ledger = new Map<string, Set<unknown>>();
  const track = (
    kind: string,
    maker: object | undefined,
    make: string,
    releaser: object,
    release: string,
  ) => {
    const live = new Set();
    ledger.set(kind, live);
    if (maker) after(maker, make, (_self, _first, made) => live.add(made));
    after(releaser, release, (self, first) => live.delete(first ?? self));
    return live;
  };

  const workers = track("workers", undefined, "", Worker.prototype, "terminate");
  globalThis.Worker = class extends Worker {
    constructor(url: string | URL, options?: WorkerOptions) {
      super(url, options);
      workers.add(this);
    }
  };
  track("urls", URL, "createObjectURL", URL, "revokeObjectURL");
  const gl = WebGL2RenderingContext.prototype;
  for (const kind of ["Buffer", "Texture", "Framebuffer", "Renderbuffer", "VertexArray", "Program"]) {
    track(`gl${kind}s`, gl, `create${kind}`, gl, `delete${kind}`);
  }
  track("gpuBuffers", GPUDevice.prototype, "createBuffer", GPUBuffer.prototype, "destroy");
  track("gpuTextures", GPUDevice.prototype, "createTexture", GPUTexture.prototype, "destroy");
  return () => Object.fromEntries([...ledger].map(([kind, live]) => [kind, live.size]));
}
