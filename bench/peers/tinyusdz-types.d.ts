// As much of the package as the benchmark calls.
declare module "tinyusdz/tinyusdz.js" {
  interface Mesh {
    faceVertexIndices: Uint32Array;
    points: Float32Array;
    normals?: Float32Array;
    texcoords?: Float32Array;
  }

  interface Scene {
    loadFromBinary(bytes: Uint8Array, name: string): boolean;
    error(): string;
    numMeshes(): number;
    getMesh(index: number): Mesh;
  }

  export default function start(): Promise<{ TinyUSDZLoaderNative: new () => Scene }>;
}
