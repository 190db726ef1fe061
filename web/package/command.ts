#!/usr/bin/env node
// The command `scrim-usd`.
import { copyFileSync, mkdirSync, readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";

import { messageOf } from "../messages.js";

const USAGE = `usage: scrim-usd copy FOLDER

Copies the workers and their wasm into FOLDER, for the option runtimeBaseUrl or for Babylon's stock loaders.`;

const here = new URL(".", import.meta.url);

function copy(folder: string): void {
  mkdirSync(folder, { recursive: true });
  for (const name of readdirSync(here).filter((name) => /\.(wasm|worker\.js)$/.test(name))) {
    copyFileSync(new URL(name, here), join(folder, name));
    console.log(join(folder, name));
  }
}

function run(words: string[]): number {
  const [command, folder, ...rest] = words;
  if (words.includes("--help") || words.includes("-h")) {
    console.log(USAGE);
  } else if (command === "--version") {
    console.log(
      (JSON.parse(readFileSync(new URL("../package.json", here), "utf8")) as { version: string }).version,
    );
  } else if (command === "copy" && folder && !folder.startsWith("-") && rest.length === 0) {
    copy(folder);
  } else {
    console.error(USAGE);
    return 2;
  }
  return 0;
}

try {
  process.exitCode = run(process.argv.slice(2));
} catch (error) {
  console.error(`scrim-usd: ${messageOf(error)}`);
  process.exitCode = 1;
}
