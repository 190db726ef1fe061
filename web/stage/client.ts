// A JSON-RPC client for scrim's methods, over anything that carries text and binary messages in order.
import type { Methods, Notifications } from "./methods.js";
import { decodePatch, type Patch } from "./patch.js";

/** Text is JSON-RPC, and a binary message is a patch. The client sets the two handlers. */
export interface Transport {
  send(text: string): void;
  close(): void;
  onmessage?: (data: string | ArrayBuffer) => void;
  onclose?: (reason: Error) => void;
}

/** A refusal. `kind` is one of those in docs/edit.md, such as "stale" or "not-found". */
export class RpcError extends Error {
  override name = "RpcError";

  constructor(
    message: string,
    readonly code: number,
    readonly kind: string,
  ) {
    super(message);
  }
}

interface Message {
  id?: number | null;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: { code: number; message: string; data?: { kind?: string } };
}

interface Waiter {
  resolve(value?: unknown): void;
  reject(reason: unknown): void;
}

interface Feed {
  handlers: Set<(patch: Patch) => void>;
  /** The sequence number that is due, or null while a snapshot is. */
  next: number | null;
  /** For the end of that snapshot. */
  waiters: Waiter[];
}

/** A handler that throws is reported as an event listener is, and the rest go on. */
function tell<T>(handlers: Iterable<(value: T) => void>, value: T): void {
  for (const handler of [...handlers]) {
    try {
      handler(value);
    } catch (error) {
      queueMicrotask(() => {
        throw error;
      });
    }
  }
}

export class Client {
  /** Resolves with the reason, whichever side closes. */
  readonly closed: Promise<Error>;
  private announceClosed!: (reason: Error) => void;
  private reason?: Error;
  private lastId = 0;
  private readonly calls = new Map<number, Waiter>();
  private readonly listeners = new Map<string, Set<(params: unknown) => void>>();
  private readonly feeds = new Map<number, Feed>();

  constructor(private readonly transport: Transport) {
    this.closed = new Promise((resolve) => (this.announceClosed = resolve));
    transport.onclose = (reason) => {
      this.close(reason);
    };
    transport.onmessage = (data) => {
      try {
        if (typeof data === "string") this.receive(JSON.parse(data) as Message);
        else this.receivePatch(decodePatch(data));
      } catch (error) {
        this.close(error as Error);
      }
    };
  }

  call<M extends keyof Methods>(method: M, params: Methods[M]["params"]): Promise<Methods[M]["result"]> {
    return new Promise((resolve, reject) => {
      if (this.reason) throw this.reason;
      const id = ++this.lastId;
      const text = JSON.stringify({ jsonrpc: "2.0", id, method, params }, wellFormed);
      this.calls.set(id, { resolve, reject });
      this.transport.send(text);
    });
  }

  /** Returns a function that stops listening. */
  on<N extends keyof Notifications>(name: N, handler: (params: Notifications[N]) => void): () => void {
    const handlers = this.listeners.get(name) ?? new Set();
    const listener = (params: unknown) => {
      handler(params as Notifications[N]);
    };
    this.listeners.set(name, handlers.add(listener));
    return () => handlers.delete(listener);
  }

  /**
   * Gives `handler` a snapshot of the mount or a preview, and then every change. After a gap it gets a new
   * snapshot. Resolves once the first is whole, with a function that stops following.
   */
  async follow(handler: (patch: Patch) => void, preview = 0): Promise<() => void> {
    const feed = this.feeds.get(preview) ?? { handlers: new Set(), next: null, waiters: [] };
    const stop = () => {
      if (!feed.handlers.delete(handler) || feed.handlers.size) return;
      this.feeds.delete(preview);
      this.call("patch.unsubscribe", preview ? { preview } : {}).catch(() => undefined);
    };
    feed.handlers.add(handler);
    this.feeds.set(preview, feed);
    try {
      await new Promise((resolve, reject) => {
        feed.waiters.push({ resolve, reject });
        this.subscribe(preview, feed);
      });
    } catch (error) {
      stop();
      throw error;
    }
    return stop;
  }

  /** Calls that await a reply, and all later ones, reject with the reason. */
  close(reason = new Error("The connection is closed")): void {
    if (this.reason) return;
    this.reason = reason;
    this.transport.onmessage = this.transport.onclose = undefined;
    this.transport.close();
    for (const call of this.calls.values()) call.reject(reason);
    for (const feed of this.feeds.values()) abandon(feed, reason);
    for (const map of [this.calls, this.listeners, this.feeds]) map.clear();
    this.announceClosed(reason);
  }

  private subscribe(preview: number, feed: Feed): void {
    feed.next = null;
    this.call("patch.subscribe", preview ? { preview } : {}).catch((reason: unknown) => {
      abandon(feed, reason);
    });
  }

  private receive({ id, method, params, result, error }: Message): void {
    if (method !== undefined) {
      if (method === "notices.lost") this.recover();
      tell(this.listeners.get(method) ?? [], params);
      return;
    }
    // Requests are answered in order, so one that could not even be read is the oldest.
    const key = id ?? this.calls.keys().next().value ?? 0;
    const call = this.calls.get(key);
    this.calls.delete(key);
    if (error) call?.reject(new RpcError(error.message, error.code, error.data?.kind ?? "internal"));
    else call?.resolve(result);
  }

  /** Memory ran out. A snapshot that did not fit would not fit again. */
  private recover(): void {
    for (const [preview, feed] of this.feeds) {
      if (feed.waiters.length) abandon(feed, new Error("The scene does not fit in memory"));
      else {
        feed.waiters.push({ resolve: () => undefined, reject: () => undefined });
        this.subscribe(preview, feed);
      }
    }
  }

  private receivePatch(patch: Patch): void {
    const feed = this.feeds.get(patch.preview);
    if (!feed) return;
    if (patch.snapshot || patch.sequence === feed.next) {
      feed.next = (patch.sequence + 1) >>> 0;
      tell(feed.handlers, patch);
      if (!patch.more) for (const waiter of feed.waiters.splice(0)) waiter.resolve();
    } else if (feed.next !== null) {
      this.subscribe(patch.preview, feed);
    }
  }
}

function abandon(feed: Feed, reason: unknown): void {
  for (const waiter of feed.waiters.splice(0)) waiter.reject(reason);
}

/** JSON would turn these into null, which means "left out". */
function wellFormed(key: string, value: unknown): unknown {
  if (typeof value === "number" && !Number.isFinite(value)) throw new RangeError(`\`${key}\` is ${value}`);
  return value;
}
