// The world's materials as Babylon's PBR materials.
import { PBRMaterial } from "@babylonjs/core/Materials/PBR/pbrMaterial.js";
import { Color3 } from "@babylonjs/core/Maths/math.color.js";
import type { Scene } from "@babylonjs/core/scene.js";

import type { MaterialData, TextureData } from "../patch.js";
import { type Reading, samplingKey, Textures } from "./textures.js";

type Sampler =
  | "albedoTexture"
  | "opacityTexture"
  | "bumpTexture"
  | "metallicTexture"
  | "microSurfaceTexture"
  | "ambientTexture"
  | "emissiveTexture";

/** Each of the functions below sets a material's factors, and says what its samplers should read. */
type Readings = Partial<Record<Sampler, Reading>>;

const MOST_LIGHTS = 8;

const rgb = (values: number[]) => values.slice(0, 3);
const isUnbiased = (t: TextureData) => rgb(t.bias).every((value) => value === 0);

/** Whether the texel of one of these channels, times a factor, is the value. Alpha is always linear. */
function isPlain(t: TextureData, ...channels: number[]): boolean {
  return channels.includes(t.channel) && t.bias[t.channel] === 0 && (!t.srgb || t.channel === 3);
}

function bakedScalar(source: TextureData): Reading {
  const { channel } = source;
  const [scale, bias] = [source.scale[channel], source.bias[channel]];
  return { source, bake: { scale: [scale, scale, scale, 0], bias: [bias, bias, bias, 1], channel } };
}

function bakedColor(source: TextureData, scale = rgb(source.scale), bias = rgb(source.bias)): Reading {
  return { source, bake: { scale: [...scale, 0], bias: [...bias, 1] } };
}

function setColor(material: PBRMaterial, { base, opacity, cutoff, vertex_opacity }: MaterialData): Readings {
  const [color, alpha] = [base.texture, opacity.texture];
  const plain = alpha && isPlain(alpha, 3);
  const together = color && plain && isUnbiased(color) && samplingKey(color) === samplingKey(alpha);
  // When it cuts out, Babylon always takes in the alpha of the base colour's image.
  const direct = color && isUnbiased(color) && (together || !cutoff);
  const blends = alpha !== undefined || opacity.value[0] < 1 || vertex_opacity;
  material.albedoColor = Color3.FromArray(direct ? color.scale : color ? [1, 1, 1] : base.value);
  material.alpha = plain ? alpha.scale[3] : alpha ? 1 : opacity.value[0];
  material.useAlphaFromAlbedoTexture = Boolean(together);
  material.alphaCutOff = cutoff;
  if (cutoff) material.transparencyMode = PBRMaterial.PBRMATERIAL_ALPHATEST;
  else if (blends) material.transparencyMode = PBRMaterial.PBRMATERIAL_ALPHABLEND;
  return {
    albedoTexture: color && (direct ? { source: color, hasAlpha: together } : bakedColor(color)),
    opacityTexture: !alpha || together ? undefined : plain ? { source: alpha } : bakedScalar(alpha),
  };
}

function setFinish(material: PBRMaterial, { metallic, roughness }: MaterialData): Readings {
  const [metal, rough] = [metallic.texture, roughness.texture];
  const plainMetal = metal && isPlain(metal, 0, 2);
  const packed = plainMetal && rough && isPlain(rough, 1, 3) && samplingKey(metal) === samplingKey(rough);
  const plainRough = rough && (packed || isPlain(rough, 0));
  material.metallic = plainMetal ? metal.scale[metal.channel] : metal ? 1 : metallic.value[0];
  material.roughness = plainRough ? rough.scale[rough.channel] : rough ? 1 : roughness.value[0];
  material.useMetallnessFromMetallicTextureBlue = Boolean(plainMetal && metal.channel === 2);
  material.useRoughnessFromMetallicTextureGreen = Boolean(packed && rough.channel === 1);
  material.useRoughnessFromMetallicTextureAlpha = Boolean(packed && rough.channel === 3);
  return {
    metallicTexture: metal && (plainMetal ? { source: metal } : bakedScalar(metal)),
    microSurfaceTexture: !rough || packed ? undefined : plainRough ? { source: rough } : bakedScalar(rough),
  };
}

function normalReading(t: TextureData): Reading {
  const usual = !t.srgb && rgb(t.scale).every((v) => v === 2) && rgb(t.bias).every((v) => v === -1);
  if (usual) return { source: t };
  return bakedColor(
    t,
    rgb(t.scale).map((v) => v / 2),
    rgb(t.bias).map((v) => (v + 1) / 2),
  );
}

function setDetail(material: PBRMaterial, { normal, occlusion, emissive }: MaterialData): Readings {
  const [shade, glow] = [occlusion.texture, emissive.texture];
  const direct = glow && isUnbiased(glow);
  material.emissiveColor = Color3.FromArray(direct ? glow.scale : glow ? [1, 1, 1] : emissive.value);
  material.useAmbientInGrayScale = true;
  return {
    bumpTexture: normal.texture && normalReading(normal.texture),
    ambientTexture:
      shade && (isPlain(shade, 0) && shade.scale[0] === 1 ? { source: shade } : bakedScalar(shade)),
    emissiveTexture: glow && (direct ? { source: glow } : bakedColor(glow)),
  };
}

export class Materials {
  readonly textures: Textures;
  /** The textures that are still on their way. */
  readonly loading = new Set<Promise<void>>();
  /** Babylon keeps sidedness in the material, so each is made for one side or two when first needed. */
  private readonly known = new Map<number, { data: MaterialData; sides: (PBRMaterial | undefined)[] }>();

  constructor(
    private readonly scene: Scene,
    private readonly warn: (error: Error) => void,
  ) {
    this.textures = new Textures(scene);
  }

  add(data: MaterialData): void {
    this.known.set(data.id, { data, sides: [] });
  }

  /** Of a material or an image. */
  release(id: number): void {
    for (const material of this.known.get(id)?.sides ?? []) material?.dispose();
    this.known.delete(id);
    this.textures.removeImage(id);
  }

  usesVertexAlpha(id: number): boolean {
    return this.known.get(id)?.data.vertex_opacity ?? false;
  }

  get(id: number, doubleSided: boolean): PBRMaterial {
    const known = this.known.get(id);
    if (!known) throw new Error(`No patch has sent material ${id}`);
    return (known.sides[Number(doubleSided)] ??= this.create(known.data, doubleSided));
  }

  private create(data: MaterialData, doubleSided: boolean): PBRMaterial {
    const material = new PBRMaterial(`material ${data.id}`, this.scene);
    material.backFaceCulling = !doubleSided;
    material.twoSidedLighting = doubleSided;
    material.maxSimultaneousLights = MOST_LIGHTS;
    const readings = {
      ...setColor(material, data),
      ...setFinish(material, data),
      ...setDetail(material, data),
    };
    for (const [sampler, reading] of Object.entries(readings) as [Sampler, Reading | undefined][]) {
      if (reading) this.attach(material, sampler, reading);
    }
    return material;
  }

  /** An image that fails costs only itself and a warning. */
  private attach(material: PBRMaterial, sampler: Sampler, reading: Reading): void {
    const { texture, release } = this.textures.acquire(reading);
    let wanted = true;
    material.onDisposeObservable.addOnce(() => {
      wanted = false;
      release();
    });
    const loaded = texture
      .then((ready) => {
        if (wanted) material[sampler] = ready;
      }, this.warn)
      .finally(() => this.loading.delete(loaded));
    this.loading.add(loaded);
  }
}
