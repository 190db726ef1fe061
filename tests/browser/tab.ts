// What the tests of the viewer and the editor do to the page.
import assert from "node:assert/strict";

import type { Browser, Locator, Page } from "playwright-core";

import { Picture } from "./picture.js";

/** Nothing is timed, so this only ends a test that is stuck. */
const PATIENCE_MS = 120_000;

/** Tries `check` until it passes. */
export async function eventually<T>(check: () => T | Promise<T>): Promise<T> {
  for (const deadline = Date.now() + PATIENCE_MS; ;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
}

export class Tab {
  /** Uncaught errors, and requests to other machines. */
  readonly faults: string[] = [];

  private constructor(readonly page: Page) {
    page.setDefaultTimeout(PATIENCE_MS);
    page.on("pageerror", ({ message }) => this.faults.push(message));
    page.on(
      "request",
      (request) => /^https?:\/\/(?!127\.0\.0\.1:)/.test(request.url()) && this.faults.push(request.url()),
    );
  }

  static async open(browser: Browser, url: string): Promise<Tab> {
    const tab = new Tab(await browser.newPage({ viewport: { width: 1000, height: 480 } }));
    await tab.page.goto(url);
    return tab;
  }

  button(name: string): Locator {
    return this.page.getByRole("button", { name, exact: true });
  }

  prim(name: string): Locator {
    return this.page.getByRole("treeitem", { name, exact: true });
  }

  async panel(name: string): Promise<Locator> {
    await this.page.getByRole("tab", { name }).click();
    return this.page.getByRole("tabpanel", { name });
  }

  /** Waits for a field to hold a value. */
  async expectField(label: string, value: string): Promise<void> {
    await eventually(async () => {
      assert.equal(await this.page.getByLabel(label, { exact: true }).inputValue(), value);
    });
  }

  /** The first view, once it has drawn all that it was sent. */
  async picture(): Promise<Picture> {
    const url = await this.page
      .locator(".view[aria-busy=false] canvas")
      .first()
      .evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL());
    return new Picture(Buffer.from(url.slice(url.indexOf(",") + 1), "base64"));
  }

  /** Waits for a hue, and gives its middle as shares of the view. */
  find(hue: string): Promise<{ x: number; y: number }> {
    return eventually(async () => {
      const { left, right, top, bottom } = (await this.picture()).extent(hue);
      assert.ok(right > left, `nothing is ${hue}`);
      return { x: (left + right) / 2, y: (top + bottom) / 2 };
    });
  }

  async pick(hue: string): Promise<void> {
    const { x, y } = await this.find(hue);
    const canvas = this.page.locator("canvas").first();
    const { width, height } = (await canvas.boundingBox()) ?? assert.fail();
    await canvas.click({ position: { x: x * width, y: y * height } });
  }

  /** Drops files on the page, as from a file manager. */
  async drop(files: Record<string, string | Uint8Array>): Promise<void> {
    const given = Object.entries(files).map(
      ([name, contents]) => [name, Buffer.from(contents).toString("base64")] as const,
    );
    const dataTransfer = await this.page.evaluateHandle((given) => {
      const transfer = new DataTransfer();
      for (const [name, data] of given)
        transfer.items.add(new File([Uint8Array.from(atob(data), (c) => c.charCodeAt(0))], name));
      return transfer;
    }, given);
    await this.page.dispatchEvent("main", "drop", { dataTransfer });
  }

  async close(): Promise<void> {
    await this.page.close();
    assert.deepEqual(this.faults, []);
  }
}
