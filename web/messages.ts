// The worker's side of the messages that Babylon.js and Babylon Lite exchange with a USD importer.
import type {
  ExtractRequest,
  WorkerAsset,
  WorkerResponse,
  WorkerStatistics,
  WorkerTimings,
} from "@babylonjs/loaders/USD/usdWorkerMessages.js";

import type { Description } from "./description.js";

export type Asset = Omit<WorkerAsset, "resolveByFileName"> & {
  resolveByFileName?: boolean;
  subdivide?: number;
};

export interface Diagnostic {
  severity: "warning" | "error";
  file: string;
  path: string;
  message: string;
}

/** What scrim_extraction_write_report() writes. */
export interface Report {
  timings: WorkerTimings;
  statistics: WorkerStatistics;
  missingAssets: string[];
  warnings: Diagnostic[];
}

export interface Extraction {
  commands: ArrayBuffer;
  data: ArrayBuffer;
  report: Report;
  description?: Description;
}

export type Progress = (phase: "initializing" | "staging" | "extracting", message: string) => void;
export type Extractor = (asset: Asset, progress: Progress) => Promise<Extraction>;

export function parseReport(json: ArrayBuffer): Report {
  return JSON.parse(new TextDecoder().decode(json)) as Report;
}

export function parseDescription(json: ArrayBuffer): Description {
  return JSON.parse(new TextDecoder().decode(json)) as Description;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

function post(
  response: WorkerResponse & Pick<Extraction, "description">,
  transfer: ArrayBuffer[] = [],
): void {
  self.postMessage(response, { transfer });
}

/** The last part of each path; a package member, as in "a.usdz[b/c.png]", goes by its own name. */
export function baseNames(paths: string[]): string[] {
  const names = paths.map((path) => {
    const member = /\.usdz\[/i.test(path) ? path.replace(/^.*\.usdz\[|\]+$/gi, "") : path;
    return member.replace(/^.*[/\\](?=.)/, "");
  });
  return [...new Set(names)].sort();
}

export function logLine({ file, path, message }: Diagnostic): string {
  return [file, path, message].filter(Boolean).join(": ");
}

async function answer({ requestId, asset }: ExtractRequest, extract: Extractor): Promise<void> {
  try {
    const { commands, data, report, description } = await extract(asset, (phase, message) => {
      post({ type: "progress", requestId, progress: { phase, message } });
    });
    for (const warning of report.warnings) {
      post({
        type: "log",
        requestId,
        level: warning.severity === "error" ? 2 : 1,
        message: logLine(warning),
      });
    }
    const { timings, statistics } = report;
    const missingAssets = baseNames(report.missingAssets);
    const result = { requestId, commands, data, timings, statistics, missingAssets };
    post({ type: "result", ...result, ...(description && { description }) }, [commands, data]);
  } catch (error) {
    // Babylon.js overwrites its own error's stack with this one, even with undefined.
    const message = messageOf(error);
    post({ type: "error", requestId, message, stack: (error as Partial<Error> | null)?.stack ?? message });
  }
}

/** Answers requests one at a time, in order. Call it before any `await`, or the first one is lost. */
export function answerRequests(extract: Extractor): void {
  let queue = Promise.resolve();
  self.addEventListener("message", ({ data }: MessageEvent<Partial<ExtractRequest> | null>) => {
    if (data?.type === "extract") queue = queue.then(() => answer(data as ExtractRequest, extract));
  });
}
