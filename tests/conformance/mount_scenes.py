#!/usr/bin/env python3
"""Mount every scene under a folder in one `scrim edit`, and check what becomes entities.

usage: mount_scenes.py [--build DIR] [--verbose] FOLDER [-- OPTION...]

Each scene must become ready, with one entity for each prim that is active, defined and not abstract, and must
leave none behind. Files that it names but lacks are reported and are no failure. Options go to `scrim edit`.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

Object = dict[str, Any]


class RefusedError(Exception):
    pass


class Editor:
    def __init__(self, command: list[str]) -> None:
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")

    def call(self, method: str, **params: object) -> Object:
        assert self.process.stdin and self.process.stdout
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        print(json.dumps(request), file=self.process.stdin, flush=True)
        reply = json.loads(self.process.stdout.readline())
        if "error" in reply:
            raise RefusedError(f"{method}: {reply['error']['message']}")
        return reply["result"]

    def finish(self) -> int:
        self.process.communicate()
        return self.process.returncode


def is_shown(prim: Object) -> bool:
    return {"active", "defined"} <= set(prim["flags"]) and "abstract" not in prim["flags"]


def mount(editor: Editor, doc: int) -> tuple[int, list[Object]]:
    """Returns how many entities the document gives, and its problems."""
    state = editor.call("world.mount", doc=doc)
    if not state["projection_ready"]:
        raise RefusedError(state["failure"])
    prims = {prim["path"] for prim in editor.call("prim.list", doc=doc)["prims"] if is_shown(prim)}
    entities = {entity["path"] for entity in editor.call("entity.list")["entities"]} - {"/"}
    if not prims or prims != entities:
        raise RefusedError(f"{len(prims)} prims and {len(entities)} entities differ: {sorted(prims ^ entities)[:3]}")
    return len(entities), editor.call("document.check", doc=doc)["diagnostics"] + state["diagnostics"]


def judge(editor: Editor, file: Path) -> tuple[int, list[Object]]:
    opened = editor.call("document.open", path=str(file), read_only=True)
    try:
        if opened["source_error"]:
            raise RefusedError(opened["source_error"])
        found = mount(editor, opened["doc"])
    finally:
        editor.call("document.close", doc=opened["doc"])
    if editor.call("world.describe")["entity_count"]:
        raise RefusedError("entities outlive their document")
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("options", nargs="*")
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--verbose", action="store_true", help="print each problem")
    args = parser.parse_args()
    editor = Editor([str(args.build / "scrim"), "edit", "--no-journal", *args.options])
    files = sorted(args.folder.rglob("*.usd*"))
    failed = entities = problems = 0
    for file in files:
        try:
            count, diagnostics = judge(editor, file)
        except RefusedError as why:
            failed += 1
            print(f"FAIL {file}: {why}", flush=True)
            continue
        entities += count
        problems += len(diagnostics)
        for item in diagnostics if args.verbose else []:
            print(f"{file.name}: {item['code']}: {item['path']}: {item['message']}")
    print(f"{entities} entities, {problems} problems reported")
    print(f"mounts: {len(files) - failed} passed, {failed} failed")
    return 1 if editor.finish() or failed or not files else 0


if __name__ == "__main__":
    sys.exit(main())
