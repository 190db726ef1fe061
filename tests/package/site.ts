// Serves the installed app on loopback, through Vite with no configuration that bears on scrim.
import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";

import { build as bundle } from "esbuild";
import type { Browser, Page } from "playwright-core";
import { build, createLogger, createServer } from "vite";

import { Host } from "../browser/host.js";
import "./app/client.js";

export interface Site {
  origin: string;
  stop(): Promise<void> | void;
}

export async function develop(root: string): Promise<Site> {
  const server = createHttpServer();
  const vite = await createServer({
    root,
    configFile: false,
    logLevel: "error",
    server: { middlewareMode: true, hmr: { server }, watch: null },
  });
  await once(server.on("request", vite.middlewares).listen(0, "127.0.0.1"), "listening");
  return {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async stop() {
      await vite.close();
      server.close().closeAllConnections();
    },
  };
}

/** Builds for production, under a path that is not the site's root. `warnings` are those that name scrim. */
export async function publish(root: string): Promise<Site & { host: Host; warnings: string[] }> {
  const warnings: string[] = [];
  const customLogger = createLogger("error");
  customLogger.warn = customLogger.warnOnce = (message) => warnings.push(message.replaceAll(root, ""));
  // Rollup takes most of a minute over Babylon, and esbuild a second, so Babylon is left to it as a vendor's files.
  const vendor = new Map<string, string>();
  const paths = (id: string) => {
    vendor.set(id.replace(/\.js$/, ""), id);
    return `/app/vendor/${id.replace(/\.js$/, "")}.js`;
  };
  const rollupOptions = { external: /^@babylonjs\//, output: { paths } };
  await build({
    root,
    base: "/app/",
    configFile: false,
    customLogger,
    logLevel: "warn",
    build: { rollupOptions },
  });
  const outdir = join(root, "dist/vendor");
  await bundle({
    entryPoints: Object.fromEntries(vendor),
    outdir,
    bundle: true,
    splitting: true,
    format: "esm",
  });
  const host = await new Host().listen();
  host.addFolder("/app/", join(root, "dist"));
  const stop = () => {
    host.stop();
  };
  return {
    origin: `${host.origin}/app`,
    host,
    stop,
    warnings: warnings.filter((text) => /scrim/.test(text)),
  };
}

/** Opens the app with one client running. What the page throws, or fails to download, is added to `faults`. */
export async function visit(
  browser: Browser,
  site: Site,
  client: string,
  size: number,
  faults: string[],
): Promise<Page> {
  const page = await browser.newPage({ viewport: { width: size, height: size } });
  page.on("pageerror", ({ message }) => faults.push(message));
  page.on("response", (response) => {
    if (response.status() >= 400) faults.push(`${response.status()} for ${response.url()}`);
  });
  page.on("request", (request) => {
    if (/^https?:\/\/(?!127\.0\.0\.1:)/.test(request.url())) faults.push(`asked for ${request.url()}`);
  });
  await page.goto(`${site.origin}/index.html`, { timeout: 300_000 });
  await page.evaluate((client) => start(client), client);
  return page;
}
