"""Compose random stages with scrim and with OpenUSD, and compare opinions and values.

usage: random_stages.py [--scrim PATH] [--first SEED] [--count N] [--reduce DIR]

A stage that grows past a few hundred prims is replaced by another. One that differs is skipped, and counted, only if
OpenUSD is shown to be at fault: docs/compatibility.md has the cases.

With --reduce, each stage that differs is shrunk for as long as it still does, and written to DIR/SEED/.
"""

import argparse
import os
import signal
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from pxr import Usd, Work

import compare_data
import conform

from stage_maker import Files, make

MOST_OUTPUT = 60_000  # bytes of opinions: a few hundred prims


def write(files: Files, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for name, layer in files.items():
        (folder / name).write_text("\n".join(layer.lines()) + "\n")
    return folder / next(iter(files))


def is_modest(scrim: str, file: Path) -> bool:
    """A few arcs can multiply into millions of prims, which OpenUSD would take minutes over."""
    command = [scrim, "explain", file, "--json", "-q", "--limit", "prims=1000", "--limit", "arcs=300"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        assert child.stdout and child.stderr
        if len(child.stdout.read(MOST_OUTPUT)) == MOST_OUTPUT:
            child.kill()
            return False
        return b"--limit" not in child.stderr.read()


def in_own_process(work: Callable[[], str]) -> str:
    """Some stages crash or hang OpenUSD."""
    receiver, sender = os.pipe()
    if not (child := os.fork()):
        signal.setitimer(signal.ITIMER_PROF, 5)  # seconds of processor time
        try:
            os.write(sender, work().encode())
        except BaseException as error:
            os.write(sender, repr(error).encode())
        os._exit(0)
    os.close(sender)
    with os.fdopen(receiver) as pipe:
        answer = pipe.read()
    return "OpenUSD crashed or hung" if os.waitpid(child, 0)[1] else answer


def descendants(instance: Usd.Prim) -> list[object]:
    """What the prims below an instance hear and point at."""
    prims = list(Usd.PrimRange(instance, Usd.TraverseInstanceProxies(Usd.PrimAllPrimsPredicate)))[1:]
    return [
        (
            prim.GetPath(),
            [(spec.layer.identifier, spec.path) for spec in prim.GetPrimStack()],
            [rel.GetTargets() for rel in prim.GetAuthoredRelationships()],
            [(attribute.GetConnections(), attribute.Get(4)) for attribute in prim.GetAuthoredAttributes()],
        )
        for prim in prims
    ]


def depends_on_source(file: Path) -> bool:
    """OpenUSD composes a prototype from whichever instance it meets first, even where they would not compose alike."""
    stage = Usd.Stage.Open(str(file))
    for prim in compare_data.all_prims(stage):
        if prim.IsInstance():
            alone = Usd.Stage.OpenMasked(str(file), Usd.StagePopulationMask([prim.GetPath()]))
            twin = alone.GetPrimAtPath(prim.GetPath())
            if not twin or descendants(twin) != descendants(prim):
                return True
    return False


def compare(scrim: str, file: Path) -> str:
    verdict = conform.judge(("stacks", scrim, str(file)))[1] or conform.judge(("stages", scrim, str(file)))[1]
    if verdict.startswith("ErrorException") and "/pxr/usd/pcp/" in verdict or "::Pcp" in verdict:
        return "OpenUSD fails one of its own assertions"
    if verdict and not verdict.startswith("ErrorException") and depends_on_source(file):
        return "OpenUSD shares a prototype between unlike instances"
    return verdict


def difference(scrim: str, files: Files) -> str | None:
    """Empty if the two agree; None if the stage is too large to compare."""
    with tempfile.TemporaryDirectory() as folder:
        file = write(files, Path(folder))
        return in_own_process(lambda: compare(scrim, file)) if is_modest(scrim, file) else None


def kind_of(verdict: str | None) -> str:
    return "" if not verdict else verdict if verdict.startswith("OpenUSD") else "difference"


def reduce(scrim: str, files: Files) -> None:
    """Take out one line or block at a time, until every one left is needed for the same kind of difference."""
    kind = kind_of(difference(scrim, files))
    shrinking = True
    while shrinking:
        shrinking = False
        for block in (block for layer in files.values() for block in layer.blocks()):
            for items in (block.members, block.metadata):
                for index in reversed(range(len(items))):
                    if block.head.startswith("variantSet") and len(items) == 1:
                        break  # an empty set is not valid text
                    taken = items.pop(index)
                    if kind_of(difference(scrim, files)) == kind:
                        shrinking = True
                    else:
                        items.insert(index, taken)  # type: ignore[arg-type]  # it goes back where it came from


def judge(args: argparse.Namespace, seed: int) -> str:
    files, attempt = make(f"{seed}"), 0
    while (verdict := difference(args.scrim, files)) is None:
        attempt += 1
        files = make(f"{seed}.{attempt}")
    if verdict and args.reduce:
        reduce(args.scrim, files)
        write(files, args.reduce / str(seed))
        return difference(args.scrim, files) or verdict
    return verdict


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--scrim", default="build/scrim", type=os.path.abspath)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--count", type=int, default=300)
    parser.add_argument("--reduce", type=Path)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    args = parser.parse_args()
    Work.SetConcurrencyLimit(1)  # threads would not survive a fork
    Usd.Stage.CreateInMemory()  # loads the schemas once, for every child
    seeds, failed = range(args.first, args.first + args.count), 0
    faults: dict[str, list[int]] = defaultdict(list)
    with ProcessPoolExecutor(args.jobs, initializer=conform.silence) as pool:
        for seed, verdict in zip(seeds, pool.map(partial(judge, args), seeds), strict=True):
            if verdict.startswith("OpenUSD"):
                faults[verdict].append(seed)
            elif verdict:
                failed += 1
                print(f"FAIL seed {seed} {verdict[:300]}", flush=True)
    for fault, where in faults.items():
        print(f"{fault}: {len(where)} stages, first at seed {where[0]}")
    skipped = sum(map(len, faults.values()))
    print(f"random: {args.count - failed - skipped} passed, {failed} failed, {skipped} skipped")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
