// The page with a server: its connection, which mends itself, and the project's files.
import { messageOf } from "../messages.js";
import { Client } from "../stage/client.js";
import type { DocumentInfo } from "../stage/methods.js";
import { connect } from "../stage/socket.js";
import { Stage } from "../stage/stage.js";
import { askForStagePath, insisting } from "./commands.js";
import { ask, tell } from "./dialogs.js";
import { merged, note } from "./dom.js";
import { type Bundle, chooseRoot, hasLayer } from "./intake.js";
import type { Question } from "./methods.js";
import { nameOf } from "./paths.js";
import type { Preview } from "./preview.js";
import { answer } from "./viewport.js";
import type { Workbench } from "./workbench.js";
import { describeWorkspace, restoreWorkspace, WORKSPACE_VERSION } from "./workspace.js";

const RETRY_MS = 700;
const SAVE_AFTER_MS = 300;
const PIECE_BYTES = 3 << 20;

function toBase64(bytes: Uint8Array): string {
  let binary = "";
  for (let at = 0; at < bytes.length; at += 8192)
    binary += String.fromCharCode(...bytes.subarray(at, at + 8192));
  return btoa(binary);
}

async function previewOf(client: Client, doc: number): Promise<Stage> {
  return new Stage(client, doc, (await client.call("preview.open", { doc })).preview);
}

export class Remote {
  /** By document, so that asking twice makes one preview. */
  private readonly opening = new Map<number, Promise<Preview>>();
  private saved = "";
  private timer?: number;

  /** `report` is given why there is no connection, or "" when there is one. */
  constructor(
    private readonly bench: Workbench,
    private readonly report: (trouble: string) => void,
  ) {}

  private get client(): Client {
    if (!this.bench.client) throw new Error("There is no connection to the server.");
    return this.bench.client;
  }

  /** Runs for as long as the page. `begin` is called once, when the kind of server is known. */
  async run(begin: () => void): Promise<never> {
    addEventListener("focus", () => void this.bench.client?.call("viewport.attach", {}));
    for (;;) {
      // Read each time, as the address of a restarted server may be pasted over this one.
      const query = `?token=${encodeURIComponent(new URLSearchParams(location.hash.slice(1)).get("token") ?? "")}`;
      const transport = await connect(`${location.origin.replace("http", "ws")}/rpc${query}`).catch(
        () => null,
      );
      if (transport) await this.serve(new Client(transport), begin);
      const session = await fetch(`session${query}`).catch(() => null);
      this.report(
        session?.status === 403
          ? "This address has expired. Open the one that the server printed last."
          : "The server cannot be reached. Trying again…",
      );
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }

  open(path: string): Promise<Preview> {
    return this.bench.opens(nameOf(path), this.load(path));
  }

  create(): Promise<void> {
    return askForStagePath("New stage", "Create", "untitled.usda", (path) => this.createAt(path));
  }

  private async createAt(path: string): Promise<void> {
    const { doc } = await this.client.call("document.create", { name: path });
    const document = await this.client.call("document.save", { doc, path }).catch(async (error: unknown) => {
      await this.client.call("document.close", { doc, discard: true });
      throw error;
    });
    this.bench.focus(await this.show(document));
  }

  /** Copies files into the project, and opens the stage among them. */
  async take(bundle: Bundle): Promise<void> {
    if (!this.bench.edits) throw new Error("This viewer shows one file. `scrim serve` takes more.");
    const clashes = this.bench.files.map(({ path }) => path).filter((path) => bundle.has(path));
    if (clashes.length && !(await ask("Replace these files?", clashes.map(note), ["Replace"]))) return;
    for (const [path, bytes] of bundle) {
      const upload = (force: boolean) => this.upload(path, bytes, force || clashes.includes(path));
      if (!(await insisting("Replace existing files", upload))) return;
    }
    const root = hasLayer(bundle) ? await chooseRoot(bundle) : null;
    if (root) this.bench.focus(await this.open(root));
    else tell("The files are in the project.");
  }

  private async load(path: string): Promise<Preview> {
    const began = performance.now();
    const document = await this.client.call("document.open", { path });
    const opened = performance.now() - began;
    const preview = await this.show(document);
    preview.timings.Composed ??= opened;
    return preview;
  }

  private async upload(path: string, bytes: Uint8Array, overwrite: boolean): Promise<void> {
    for (let offset = 0, more = true; more; offset += PIECE_BYTES) {
      more = offset + PIECE_BYTES < bytes.length;
      await this.client.call("file.upload", {
        path,
        data: toBase64(bytes.subarray(offset, offset + PIECE_BYTES)),
        offset,
        more,
        overwrite,
      });
    }
  }

  private show(document: DocumentInfo): Promise<Preview> {
    const { doc } = document;
    const shown = this.bench.previews.find(({ stage }) => stage.client === this.client && stage.doc === doc);
    if (shown) return Promise.resolve(shown);
    const opening =
      this.opening.get(doc) ??
      previewOf(this.client, doc)
        .then((stage) => this.bench.add(stage, document))
        .finally(() => this.opening.delete(doc));
    this.opening.set(doc, opening);
    return opening;
  }

  private async serve(client: Client, begin: () => void): Promise<void> {
    const { bench } = this;
    void client.closed.then(() => (bench.client = undefined));
    try {
      const last = bench.server;
      bench.server = await client.call("server.describe", {});
      bench.client = client;
      if (!last) begin();
      this.listen(client);
      if (last) await this.resume(client, last.run === bench.server.run);
      await this.listFiles();
      this.report("");
      if (!last) await this.start(client);
      await client.call("viewport.attach", {});
    } catch (error) {
      if (bench.client) tell(messageOf(error), "fault");
    }
    await client.closed;
  }

  private listen(client: Client): void {
    const { bench } = this;
    client.on("files.changed", () => void this.listFiles());
    client.on("documents.changed", () => {
      for (const preview of bench.previews) preview.readDocument().catch(() => undefined); // It may have closed.
    });
    client.on("document.closed", ({ doc }) => {
      for (const preview of bench.previews) if (preview.stage.doc === doc) bench.close(preview);
    });
    client.on("viewport.asked", (question) => void this.reply(client, question));
  }

  private async reply(client: Client, question: Question): Promise<void> {
    const show = async (doc: number) => this.show(await client.call("document.describe", { doc }));
    const outcome = await answer(this.bench, question, show).then(
      (result) => ({ result: JSON.stringify(result) }),
      (error: unknown) => ({ error: messageOf(error) }),
    );
    await client.call("viewport.answer", { request: question.request, ...outcome });
  }

  private readonly listFiles = merged(async () => {
    if (!this.bench.edits) return;
    this.bench.files = (await this.client.call("file.list", {})).files;
    this.bench.announce("files");
  });

  private async start(client: Client): Promise<void> {
    const { bench } = this;
    if (bench.server?.file) {
      bench.focus(await this.open(bench.server.file));
      return;
    }
    const { version, state } = await client
      .call("workspace.get", {})
      .catch(() => ({ version: 0, state: null }));
    if (state && version === WORKSPACE_VERSION)
      await restoreWorkspace(bench, state, (path) => this.open(path));
    // A newer page's workspace is left as it is.
    if (version <= WORKSPACE_VERSION) this.keepWorkspace();
    const [only, another] = bench.files.filter(({ kind, path }) => kind === "stage" && !path.includes("/"));
    if (!state && only && !another) bench.focus(await this.open(only.path));
  }

  /** Gives each preview a new stage, whose snapshot replaces whatever was missed. */
  private async resume(client: Client, sameRun: boolean): Promise<void> {
    for (const preview of this.bench.previews) {
      const { doc, file, name } = preview.document;
      try {
        if (!file && !sameRun) throw new Error("it was never saved, and the server has restarted");
        const document = await (file
          ? client.call("document.open", { path: file })
          : client.call("document.describe", { doc }));
        await preview.attach(await previewOf(client, document.doc), document);
      } catch (error) {
        if (!this.bench.client) throw error;
        this.bench.close(preview);
        tell(`${name} has closed: ${messageOf(error)}`, "fault");
      }
    }
  }

  private keepWorkspace(): void {
    const save = () => {
      this.timer = undefined;
      const state = describeWorkspace(this.bench);
      if (state === this.saved) return;
      // A folder that cannot be written is still worth looking at.
      this.bench.client
        ?.call("workspace.set", { version: WORKSPACE_VERSION, state })
        .then(() => (this.saved = state), console.warn);
    };
    this.saved = describeWorkspace(this.bench);
    this.bench.remember = () => (this.timer ??= window.setTimeout(save, SAVE_AFTER_MS));
    addEventListener("pagehide", save);
  }
}
