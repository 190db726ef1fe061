// A server on a folder of its own, and a small client for it.
import assert from "node:assert/strict";
import { type ChildProcess, spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";

import { type ClientOptions, WebSocket } from "ws";

/** SCRIM names another build's command, such as one with a sanitizer. */
export const SCRIM = resolve(process.env.SCRIM ?? "build/scrim");

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "scrim-serve-")));
const running = new Set<Server>();

export function makeFolder(files: Record<string, string> = {}): string {
  const folder = mkdtempSync(join(scratch, "f"));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

export const usda = (prims: string) => `#usda 1.0\n(\n  metersPerUnit = 1\n)\n${prims}\n`;
export const addPrim = (name: string, type_name = "Cube") => ({
  op: "AddPrim",
  parent_path: "/",
  name,
  type_name,
});

const page = makeFolder({
  "index.html": "<title>page</title>",
  "page.js": "",
  "notes.txt": "",
  "in/deep.js": "",
});

export class Server {
  private constructor(
    readonly child: ChildProcess,
    readonly url: URL,
  ) {
    running.add(this);
  }

  static async start(args: string[], env: Record<string, string> = {}): Promise<Server> {
    const child = spawn(SCRIM, [...args, "--no-open"], {
      stdio: ["ignore", "pipe", "inherit"],
      env: { ...process.env, SCRIM_VIEW_PAGE: page, ...env },
    });
    for await (const line of createInterface(child.stdout)) {
      const url = /http:\S+/.exec(line)?.[0];
      if (url) return new Server(child, new URL(url));
    }
    throw new Error("scrim printed no address");
  }

  get token(): string {
    return this.url.hash.replace("#token=", "");
  }

  async connect(options: ClientOptions = {}, query = `?token=${this.token}`): Promise<Peer> {
    const peer = new Peer(new WebSocket(`ws://${this.url.host}/rpc${query}`, options));
    await once(peer.socket, "open");
    return peer;
  }

  async stop(signal: NodeJS.Signals = "SIGTERM"): Promise<void> {
    running.delete(this);
    const exit = once(this.child, "exit");
    assert.ok(this.child.kill(signal), "the server had ended by itself");
    const [code] = (await exit) as [number | null];
    assert.equal(code, signal === "SIGKILL" ? null : 0);
  }
}

export async function cleanUp(): Promise<void> {
  await Promise.all([...running].map((server) => server.stop()));
  rmSync(scratch, { recursive: true });
}

export type Members = Record<string, unknown>;

interface Message {
  id?: number | null;
  method?: string;
  params?: Members;
  result?: unknown;
  error?: { message: string; data: { kind: string } };
}

export class Peer {
  readonly events = new EventEmitter().setMaxListeners(0);
  readonly patches: Buffer[] = [];
  private lastId = 0;

  constructor(readonly socket: WebSocket) {
    socket.on("error", () => undefined);
    socket.on("message", (data: Buffer, binary) => {
      if (binary) {
        this.patches.push(data);
        this.events.emit("patch");
        return;
      }
      const message = JSON.parse(data.toString()) as Message | Message[];
      if (Array.isArray(message)) this.events.emit("batch", message);
      else if (message.method) this.events.emit(message.method, message.params);
      else this.events.emit(`reply ${String(message.id)}`, message);
    });
  }

  /** The next notification of that name, "patch", "batch" or "reply ID". */
  async next<T = Members>(name: string): Promise<T> {
    const [value] = (await once(this.events, name)) as [T];
    return value;
  }

  /** Rejects with "KIND: MESSAGE". */
  async call<T = Members>(method: string, params: Members = {}): Promise<T> {
    const id = ++this.lastId;
    this.socket.send(JSON.stringify({ jsonrpc: "2.0", id, method, params }));
    const { result, error } = await this.next<Message>(`reply ${id}`);
    if (error) throw new Error(`${error.data.kind}: ${error.message}`);
    return result as T;
  }

  async open(path: string): Promise<number> {
    return (await this.call<{ doc: number }>("document.open", { path })).doc;
  }

  async apply(doc: number, ops: Members[], more: Members = {}): Promise<number> {
    const params = { doc, layer: "@root@", ops, ...more };
    return (await this.call<{ generation: number }>("document.apply", params)).generation;
  }

  async text(doc: number, layer = "@root@"): Promise<string> {
    return (await this.call<{ text: string }>("document.text", { doc, layer })).text;
  }
}

/** Asks until it holds. The test's own timeout ends a wait that is in vain. */
export async function until(holds: () => boolean | Promise<boolean>): Promise<void> {
  while (!(await holds())) await new Promise((done) => setTimeout(done, 20));
}

export const SUITE = { timeout: 120_000 };
