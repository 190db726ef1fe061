// A project outside the checkout that has installed the tarball, as a user's would have.
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

/** Gives the project's folder, which goes when the process ends. It has the app of tests/package/app. */
export function install(): string {
  const project = realpathSync(mkdtempSync(join(tmpdir(), "scrim-usd-")));
  process.on("exit", () => {
    rmSync(project, { recursive: true });
  });
  const tarball = readdirSync("build").find((name) => name.endsWith(".tgz"));
  if (!tarball) throw new Error("There is no tarball: run `make package`");
  writeFileSync(join(project, "package.json"), JSON.stringify({ private: true, type: "module" }));
  const flags = [
    "--offline",
    "--no-audit",
    "--no-fund",
    "--legacy-peer-deps",
    "--cache",
    join(project, ".npm"),
  ];
  execFileSync("npm", ["install", ...flags, resolve("build", tarball)], { cwd: project });
  // The peers are linked, so that no network is needed.
  symlinkSync(resolve("node_modules/@babylonjs"), join(project, "node_modules/@babylonjs"));
  cpSync("tests/package/app", project, { recursive: true });
  return project;
}
