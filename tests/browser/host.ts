// A web server on loopback for the test pages, the runtime and the files that they load.
import { once } from "node:events";
import { readFileSync, readdirSync } from "node:fs";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";

import type { Browser } from "playwright-core";

import type { Job, Outcome } from "./job.js";
import { Picture } from "./picture.js";

export const CLIENTS = ["babylon", "lite"] as const;
export type Client = (typeof CLIENTS)[number];

export const FIXTURES = "tests/browser/fixtures";
export const WORKER = "babylon-usd-importer.worker.js";
export const WASM = "babylon-usd-importer.wasm";
export const EXTRAS = "scrim-extras.wasm";

const TYPES: Record<string, string> = {
  ".css": "text/css",
  ".html": "text/html",
  ".js": "text/javascript",
  ".wasm": "application/wasm",
};

/** The files under a folder, as paths from it. */
export function listFiles(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory()
      ? listFiles(join(folder, entry.name)).map((name) => `${entry.name}/${name}`)
      : entry.name,
  );
}

export class Host {
  private readonly routes = new Map<string, { body: string | Uint8Array; type: string }>();
  private readonly server = createServer((request, response) => {
    this.respond(decodeURIComponent(request.url?.split("?")[0] ?? ""), response);
  });

  static async start(): Promise<Host> {
    const host = new Host();
    host.addFolder("/runtime/", "build/web");
    host.addFolder("/runtime/", "build/stage");
    host.addFolder("/pages/", "build/browser/pages");
    host.add("/blank.html", "<!doctype html>");
    for (const client of [...CLIENTS, "stage"]) {
      const canvas = `<body style="margin:0"><canvas style="display:block;width:100vw;height:100vh"></canvas>`;
      host.add(
        `/${client}.html`,
        `<!doctype html>${canvas}<script type="module" src="pages/${client}.js"></script>`,
      );
    }
    return host.listen();
  }

  async listen(): Promise<this> {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    return this;
  }

  get origin(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  add(
    path: string,
    body: string | Uint8Array,
    type = TYPES[extname(path)] ?? "application/octet-stream",
  ): void {
    this.routes.set(path, { body, type });
  }

  addFolder(prefix: string, folder: string): void {
    for (const name of listFiles(folder)) this.add(prefix + name, readFileSync(join(folder, name)));
  }

  /** Draws a job in a new page. It fails if the page throws or asks another machine for anything. */
  async draw(
    browser: Browser,
    client: Client | "stage" | "stage?right",
    job: Job,
    width: number,
    height: number,
  ): Promise<Outcome & { picture: Picture }> {
    const page = await browser.newPage({ viewport: { width, height } });
    const faults: string[] = [];
    page.on("pageerror", ({ message }) => faults.push(message));
    page.on("request", (request) => {
      if (/^https?:\/\/(?!127\.0\.0\.1:)/.test(request.url())) faults.push(`asked for ${request.url()}`);
    });
    try {
      await page.goto(`${this.origin}/${client.replace(/\?|$/, ".html$&")}`);
      const outcome = await page.evaluate((job) => globalThis.draw(job), job);
      const picture = await Picture.of(page);
      if (faults.length) throw new Error(faults.join("; "));
      return { ...outcome, picture };
    } finally {
      await page.close();
    }
  }

  stop(): void {
    this.server.close();
    this.server.closeAllConnections();
  }

  private respond(path: string, response: ServerResponse): void {
    const route = this.routes.get(path);
    const headers = { "Content-Type": route?.type ?? "text/plain", "Access-Control-Allow-Origin": "*" };
    response.writeHead(route ? 200 : 404, headers).end(route?.body);
  }
}
