// Textures, shared between materials for as long as one uses them.
import { Constants } from "@babylonjs/core/Engines/constants.js";
import { Texture } from "@babylonjs/core/Materials/Textures/texture.js";
import {
  CreateFactorOperand,
  CreateTextureOperand,
  LerpTexturesAsync,
  TextureChannel,
  TextureColorSpace,
} from "@babylonjs/core/Materials/Textures/textureProcessor.js";
import { Color4 } from "@babylonjs/core/Maths/math.color.js";
import type { Scene } from "@babylonjs/core/scene.js";

import type { TextureData } from "../patch.js";

/** How a slot reads an image: as it is, or after a pass on the GPU for what Babylon's materials cannot say. */
export interface Reading {
  source: TextureData;
  hasAlpha?: boolean;
  /** Gives texel * scale + bias in linear values, with one channel in place of the colour if `channel` is set. */
  bake?: { scale: number[]; bias: number[]; channel?: number };
}

interface Shared {
  users: number;
  texture: Promise<Texture>;
}

const WRAPS = {
  repeat: Texture.WRAP_ADDRESSMODE,
  mirror: Texture.MIRROR_ADDRESSMODE,
  clamp: Texture.CLAMP_ADDRESSMODE,
  black: Texture.CLAMP_ADDRESSMODE,
};

const CHANNELS = [TextureChannel.R, TextureChannel.G, TextureChannel.B, TextureChannel.A];

/** Equal for textures that read the same texels at the same places. */
export function samplingKey(t: TextureData): string {
  return [t.image, t.uv_set, t.wrap_s, t.wrap_t, t.uv_scale, t.uv_radians, t.uv_translation].join();
}

/** Images are uploaded top row first while t points up, so the transform also turns t over. */
function place(texture: Texture, source: TextureData): void {
  texture.coordinatesIndex = source.uv_set;
  texture.uRotationCenter = texture.vRotationCenter = 0;
  [texture.uScale, texture.vScale] = [source.uv_scale[0], -source.uv_scale[1]];
  texture.wAng = -source.uv_radians;
  [texture.uOffset, texture.vOffset] = [source.uv_translation[0], 1 - source.uv_translation[1]];
  [texture.wrapU, texture.wrapV] = [WRAPS[source.wrap_s], WRAPS[source.wrap_t]];
}

export class Textures {
  /** The engine shares an upload between textures of one `url`. */
  private readonly images = new Map<number, { url: string; bytes: Uint8Array }>();
  private readonly shared = new Map<string, Shared>();

  constructor(private readonly scene: Scene) {}

  addImage(id: number, bytes: Uint8Array): void {
    this.images.set(id, { url: `data:scrim-image-${this.scene.getUniqueId()}`, bytes });
  }

  removeImage(id: number): void {
    this.images.delete(id);
  }

  /** Call `release` once, whether or not the texture has loaded. */
  acquire(reading: Reading): { texture: Promise<Texture>; release: () => void } {
    const { source, hasAlpha, bake } = reading;
    const key = JSON.stringify([samplingKey(source), source.srgb, hasAlpha, bake]);
    const shared = this.shared.get(key) ?? { users: 0, texture: this.create(reading) };
    this.shared.set(key, shared);
    shared.users++;
    const release = () => {
      if (--shared.users) return;
      this.shared.delete(key);
      shared.texture.then(
        (texture) => {
          texture.dispose();
        },
        () => undefined,
      );
    };
    return { texture: shared.texture, release };
  }

  private load(id: number): Promise<Texture> {
    return new Promise((resolve, reject) => {
      const image = this.images.get(id);
      if (!image) throw new Error(`No patch has sent image ${id}`);
      const texture: Texture = new Texture(image.url, this.scene, {
        buffer: image.bytes,
        invertY: false,
        onLoad: () => {
          resolve(texture);
        },
        onError: (message) => {
          texture.dispose();
          reject(new Error(`The browser cannot decode an image: ${message ?? "it gives no reason"}`));
        },
      });
    });
  }

  private async create({ source, hasAlpha = false, bake }: Reading): Promise<Texture> {
    let texture = await this.load(source.image);
    texture.gammaSpace = source.srgb;
    if (bake) texture = await this.bake(texture, bake);
    texture.hasAlpha = hasAlpha;
    texture.getAlphaFromRGB = bake?.channel !== undefined;
    place(texture, source);
    return texture;
  }

  /** Disposes of `texture`. */
  private async bake(
    texture: Texture,
    { scale, bias, channel }: NonNullable<Reading["bake"]>,
  ): Promise<Texture> {
    const caps = this.scene.getEngine().getCaps();
    // Eight linear bits would band dark colours.
    const wide = channel === undefined && caps.textureHalfFloatRender && caps.textureHalfFloatLinearFiltering;
    const space = texture.gammaSpace ? TextureColorSpace.SRGB : TextureColorSpace.Linear;
    try {
      const baked = await LerpTexturesAsync(
        texture.name,
        CreateFactorOperand(Color4.FromArray(bias)),
        CreateFactorOperand(Color4.FromArray(bias).add(Color4.FromArray(scale))),
        CreateTextureOperand(texture, CHANNELS[channel ?? -1] ?? TextureChannel.RGBA, space),
        this.scene,
        TextureColorSpace.Linear,
        undefined,
        {
          textureType: wide ? Constants.TEXTURETYPE_HALF_FLOAT : Constants.TEXTURETYPE_UNSIGNED_BYTE,
          samplingMode: Constants.TEXTURE_TRILINEAR_SAMPLINGMODE,
          generateMipMaps: true,
        },
      );
      return Object.assign(baked.texture as Texture, { gammaSpace: false });
    } finally {
      texture.dispose();
    }
  }
}
