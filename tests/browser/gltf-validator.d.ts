declare module "gltf-validator" {
  interface Options {
    externalResourceFunction?: (uri: string) => Promise<Uint8Array>;
  }

  interface Report {
    issues: { messages: { code: string; severity: number; pointer?: string }[] };
  }

  export function validateBytes(file: Uint8Array, options?: Options): Promise<Report>;
}
