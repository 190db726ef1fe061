// Converts every `scenes` case of a corpus, and fails on any error from Khronos's validator.
// usage: node tests/conformance/validate_gltf.js CORPUS [SCRIM]    CORPUS/cases.tsv is as conform.py reads it
import { spawnSync } from "node:child_process";
import console from "node:console";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";

import { validateBytes } from "gltf-validator";

const [corpus, scrim = "build/scrim"] = process.argv.slice(2);
const inputs = readFileSync(join(corpus, "cases.tsv"), "utf8")
  .split("\n")
  .map((line) => line.split("\t"))
  .filter(([, suites]) => suites?.split(" ").includes("scenes"))
  .map(([path]) => join(corpus, path));

const folder = mkdtempSync(join(tmpdir(), "scrim-gltf-"));
spawnSync(scrim, ["convert", "--quiet", "-o", folder, ...inputs], { stdio: "inherit" });
const warnings = new Map();
let passed = 0;
for (const name of readdirSync(folder)) {
  const { issues } = await validateBytes(readFileSync(join(folder, name)), { maxIssues: 0 });
  const errors = issues.messages.filter(({ severity }) => severity === 0);
  for (const { code, pointer, message } of errors.slice(0, 3)) console.log(`FAIL ${name}: ${code} ${pointer}: ${message}`);
  for (const { code } of issues.messages.filter(({ severity }) => severity === 1))
    warnings.set(code, (warnings.get(code) ?? new Set()).add(name));
  passed += errors.length === 0;
}
rmSync(folder, { recursive: true });

for (const [code, names] of warnings) console.log(`warning ${code} in ${names.size}, such as ${[...names][0]}`);
console.log(`gltf-validator: ${passed} passed, ${inputs.length - passed} failed`);
process.exitCode = inputs.length > 0 && passed === inputs.length ? 0 : 1;
