// A screenshot whose pixels can be asked for by colour name.
import type { Page } from "playwright-core";
import { PNG } from "pngjs";

export class Picture {
  readonly image: PNG;

  constructor(readonly png: Buffer) {
    this.image = PNG.sync.read(png);
  }

  static async of(page: Page): Promise<Picture> {
    return new Picture(await page.screenshot({ timeout: 120_000 }));
  }

  rgb(x: number, y: number): number[] {
    const at = 4 * (Math.round(y) * this.image.width + Math.round(x));
    return [...this.image.data.subarray(at, at + 3)];
  }

  /** The channels that stand out, such as "r" for red and "rg" for yellow; "" for any grey. */
  hue(x: number, y: number): string {
    const rgb = this.rgb(x, y);
    const [low, high] = [Math.min(...rgb), Math.max(...rgb)];
    return high - low < 40 ? "" : rgb.map((value, i) => (value > (low + high) / 2 ? "rgb"[i] : "")).join("");
  }

  /** The share of the pixels that differ visibly from those of a picture of the same size. */
  shareUnlike({ image }: Picture): number {
    let unlike = 0;
    for (let at = 0; at < image.data.length; at += 4) {
      const differs = (k: number) =>
        Math.abs(image.data.readUInt8(at + k) - this.image.data.readUInt8(at + k)) > 8;
      if ([0, 1, 2].some(differs)) unlike++;
    }
    return unlike / (image.data.length / 4);
  }

  /** The box around all pixels of a hue, as shares of the picture's width and height. */
  extent(hue: string): { left: number; right: number; top: number; bottom: number } {
    const { width, height } = this.image;
    const box = { left: 1, right: 0, top: 1, bottom: 0 };
    for (let y = 0; y < height; y++) {
      for (let x = 0; x < width; x++) {
        if (this.hue(x, y) !== hue) continue;
        box.left = Math.min(box.left, x / width);
        box.right = Math.max(box.right, x / width);
        box.top = Math.min(box.top, y / height);
        box.bottom = y / height;
      }
    }
    return box;
  }
}
