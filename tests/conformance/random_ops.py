#!/usr/bin/env python3
"""Check that OpenUSD reads edited documents to the values that scrim's live stage had.

usage: random_ops.py [--build DIR] [--seed N] [--count N] [--edits N]

Each case edits a scene of many layers at random and saves it, as text and as a crate in turn. OpenUSD composes the
saved file under the runtime and view layers, and is compared with the live stage as scrim flattened it. Case N is the
same on every run. Needs a Python with openusd.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from pxr import Sdf, Usd

TIMES = [Usd.TimeCode.Default(), 0, 0.5, 1, 2, 3, 8]


def facts(stage: Usd.Stage) -> dict[str, object]:
    found: dict[str, object] = {}
    for prim in stage.Traverse(Usd.TraverseInstanceProxies()):
        children = [child.GetName() for child in prim.GetFilteredChildren(Usd.TraverseInstanceProxies())]
        found[str(prim.GetPath())] = (prim.GetTypeName(), list(prim.GetAppliedSchemas()), children)
        for member in prim.GetAuthoredProperties():
            if isinstance(member, Usd.Attribute):
                values = [str(member.Get(time)) for time in TIMES]
                found[str(member.GetPath())] = (str(member.GetTypeName()), values, list(member.GetConnections()))
            else:
                found[str(member.GetPath())] = list(member.GetTargets())
    return found


def compare(folder: Path, saved: str) -> tuple[int, str]:
    """How many facts there are, and the first that differs."""
    root = Sdf.Layer.FindOrOpen(str(folder / saved))
    session = Sdf.Layer.CreateAnonymous()
    layers = [Sdf.Layer.FindOrOpen(str(folder / name)) for name in ("view.usda", "runtime.usda")]
    session.subLayerPaths = [layer.identifier for layer in layers]
    # The strongest of a document's layers that states a rate gives it to the stage.
    timed = next((layer for layer in layers if layer.HasTimeCodesPerSecond()), root)
    session.timeCodesPerSecond = timed.timeCodesPerSecond
    composed, flattened = Usd.Stage.Open(root, session), Usd.Stage.Open(str(folder / "live.usda"))
    theirs, ours = facts(composed), facts(flattened)
    for path in sorted(theirs.keys() | ours.keys()):
        if theirs.get(path) != ours.get(path):
            return len(theirs), f"{path}: OpenUSD has {theirs.get(path)}, but scrim had {ours.get(path)}"
    return len(theirs), ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--edits", type=int, default=60)
    arguments = parser.parse_args()
    probe = arguments.build.resolve() / "tests" / "op_probe"
    errors = os.dup(2)
    total = failures = 0
    for seed in range(arguments.seed, arguments.seed + arguments.count):
        with tempfile.TemporaryDirectory() as name, open(os.devnull, "w") as nowhere:
            saved = "saved.usdc" if seed % 2 else "saved.usda"
            subprocess.run([probe, str(seed), str(arguments.edits), saved], cwd=name, check=True)
            os.dup2(nowhere.fileno(), 2)  # OpenUSD warns of each broken arc, and the ops make many
            try:
                count, fault = compare(Path(name), saved)
            finally:
                os.dup2(errors, 2)
        total += count
        if fault:
            failures += 1
            print(f"case {seed}: {fault}")
    print(f"{arguments.count - failures} of {arguments.count} documents agree, in {total} prims and properties")
    return 1 if failures or not total else 0


if __name__ == "__main__":
    sys.exit(main())
