// An image of latitude and longitude, laid out as USD and OpenEXR do: +Y at the top, +Z in the middle and
// +X a quarter from the left.
import { Color3 } from "@babylonjs/core/Maths/math.color.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";

const MOST_WIDTH = 2048;
const SHARP_WIDTH = 256;
/** This many sharp texels, each way, make one that blurring uses. */
const BLOCK = 4;
const LEAST_BLUR = 0.05;

/** `u` runs from the left and `v` from the top, each from 0 to 1. */
export function directionAt(u: number, v: number): Vector3 {
  const [longitude, latitude] = [Math.PI * (1 - 2 * u), Math.PI * (0.5 - v)];
  const across = Math.cos(latitude);
  return new Vector3(Math.sin(longitude) * across, Math.sin(latitude), Math.cos(longitude) * across);
}

function resampled(image: ImageBitmap, width: number): ImageData {
  const context = new OffscreenCanvas(width, width / 2).getContext("2d");
  if (!context) throw new Error("The browser cannot draw an image");
  context.imageSmoothingQuality = "high";
  context.drawImage(image, 0, 0, width, width / 2);
  return context.getImageData(0, 0, width, width / 2);
}

export class Panorama {
  /** In sRGB, to be seen behind the scene. */
  readonly picture: ImageData;
  private readonly sharp: Color3[];
  private readonly blocks: { direction: Vector3; area: number; color: Color3 }[];

  /** A texel's light is its linear value times `scale`. */
  constructor(
    image: ImageBitmap,
    readonly scale: number,
  ) {
    this.picture = resampled(image, Math.min(2 ** Math.ceil(Math.log2(image.width + 1)), MOST_WIDTH));
    const { data } = resampled(image, SHARP_WIDTH);
    this.sharp = Array.from({ length: data.length / 4 }, (_, i) =>
      Color3.FromArray(data, 4 * i)
        .scale(1 / 255)
        .toLinearSpace(true)
        .scale(scale),
    );
    const width = SHARP_WIDTH / BLOCK;
    this.blocks = Array.from({ length: (width * width) / 2 }, (_, i) => {
      const [x, y] = [i % width, Math.floor(i / width)];
      const direction = directionAt((x + 0.5) / width, (y + 0.5) / (width / 2));
      return {
        direction,
        area: Math.hypot(direction.x, direction.z),
        color: this.mean(x * BLOCK, y * BLOCK),
      };
    });
  }

  radiance(direction: Vector3, blur: number): Color3 {
    if (blur < LEAST_BLUR) {
      const u = 0.5 - Math.atan2(direction.x, direction.z) / (2 * Math.PI);
      const v = Math.atan2(Math.hypot(direction.x, direction.z), direction.y) / Math.PI;
      return this.texel(u * SHARP_WIDTH, (v * SHARP_WIDTH) / 2);
    }
    const sum = Color3.Black();
    let weights = 0;
    for (const block of this.blocks) {
      const falloff = (direction.dot(block.direction) - 1) / blur ** 2;
      if (falloff < -8) continue;
      const weight = block.area * Math.exp(falloff);
      block.color.scaleAndAddToRef(weight, sum);
      weights += weight;
    }
    return sum.scale(1 / weights);
  }

  private texel(x: number, y: number): Color3 {
    const row = Math.min(Math.floor(y), SHARP_WIDTH / 2 - 1);
    return this.sharp[row * SHARP_WIDTH + (Math.floor(x) % SHARP_WIDTH)] ?? Color3.Black();
  }

  private mean(left: number, top: number): Color3 {
    const sum = Color3.Black();
    for (let i = 0; i < BLOCK ** 2; i++)
      this.texel(left + (i % BLOCK), top + i / BLOCK).scaleAndAddToRef(BLOCK ** -2, sum);
    return sum;
  }
}
