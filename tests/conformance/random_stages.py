"""Compose random stages with scrim and with OpenUSD, and compare opinions and values.

usage: random_stages.py [--scrim PATH] [--first SEED] [--count N] [--reduce DIR]

A stage that grows past a few hundred prims is replaced by another. One that differs is skipped, and counted, only if
OpenUSD is shown to be at fault: docs/compatibility.md has the cases.

With --reduce, each stage that differs is shrunk for as long as it still does, and written to DIR/SEED/.
"""

import argparse
import ast
import os
import signal
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import chain, count, islice
from pathlib import Path
from typing import Any, TypeVar

from pxr import Tf, Usd, Work

import compare_data
import conform
from stage_maker import Files, make

MOST_OUTPUT = 60_000  # bytes of opinions: a few hundred prims
TOO_LARGE = "too large to compare"
SHARES_UNLIKE = "OpenUSD shares a prototype between unlike instances"
BATCH = 50
Item = TypeVar("Item")


def write(files: Files, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for name, layer in files.items():
        (folder / name).write_text("\n".join(layer.lines()) + "\n")
    return folder / next(iter(files))


def warnings_if_modest(scrim: str, file: Path) -> str | None:
    """A few arcs can multiply into millions of prims, which OpenUSD would take minutes over."""
    command = [scrim, "explain", str(file), "--json", "--limit", "prims=1000", "--limit", "arcs=300"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as child:
        assert child.stdout
        said = child.stdout.read(MOST_OUTPUT)
        child.kill()
    return None if len(said) == MOST_OUTPUT or "--limit" in said else said


def is_endless(file: Path) -> bool:
    stage = Usd.Stage.Open(str(file))
    prims = Usd.PrimRange.Stage(stage, Usd.TraverseInstanceProxies(Usd.PrimAllPrimsPredicate))
    return any(prim.GetPath().pathElementCount > 100 for prim in prims)


def guarded(work: Callable[[Item], str], items: Sequence[Item]) -> list[str]:
    """Each item's answer, from a process that is replaced whenever it crashes or runs out of time."""
    answers: list[str] = []
    while len(answers) < len(items):
        receiver, sender = os.pipe()
        if not (child := os.fork()):
            try:
                for item in items[len(answers) :]:
                    signal.setitimer(signal.ITIMER_PROF, 20)  # seconds of processor time
                    os.write(sender, f"{work(item)!a}\n".encode())
            except Exception as error:
                os.write(sender, f"{repr(error)!a}\n".encode())
            os._exit(0)
        os.close(sender)
        with os.fdopen(receiver) as pipe:
            answers += map(ast.literal_eval, pipe)
        if status := os.waitpid(child, 0)[1]:
            answers.append("no verdict in time" if os.WTERMSIG(status) == signal.SIGPROF else "OpenUSD crashes")
    return answers


def descendants(instance: Usd.Prim) -> list[object]:
    """What the prims below an instance hear and point at."""
    below = Usd.PrimRange(instance, Usd.TraverseInstanceProxies(Usd.PrimAllPrimsPredicate))
    prims = islice(below, 1, 200)  # a masked stage may be endless where the whole is not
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


def loses_child(file: Path) -> bool:
    """A spec that OpenUSD lists for a prim has a child that the prim lacks, though no relocation took it."""
    stage = Usd.Stage.Open(str(file))
    for prim in stage.TraverseAll():
        if prim.IsActive() and not prim.IsInstance():
            kept, relocated = prim.GetPrimIndex().ComputePrimChildNames()
            if any(set(spec.nameChildren.keys()) - {*kept, *relocated} for spec in prim.GetPrimStack()):
                return True
    return False


def compare(scrim: str, file: Path, warnings: str) -> str:
    if is_endless(file):
        return "OpenUSD has an instance contain itself, without end"
    verdict = conform.judge(("stacks", scrim, str(file)))[1] or conform.judge(("stages", scrim, str(file)))[1]
    if not verdict:
        return ""
    if depends_on_source(file):
        return SHARES_UNLIKE
    if verdict.startswith("prims differ") and loses_child(file):
        return "OpenUSD loses the child of a spec that it uses"
    if "Flattened_Prototype" in verdict:
        flat = file.with_name("flat.usda")
        subprocess.run([scrim, "cat", file, "--flatten", "-q", "-o", flat], check=True)
        if depends_on_source(flat):
            return SHARES_UNLIKE
    return "OpenUSD follows relocations that form a loop" if "loop of relocations" in warnings else verdict


def difference(scrim: str, files: Files) -> str:
    """Empty if the two agree."""
    with tempfile.TemporaryDirectory() as folder:
        file = write(files, Path(folder))
        warnings = warnings_if_modest(scrim, file)
        try:
            return TOO_LARGE if warnings is None else compare(scrim, file, warnings)
        except Tf.ErrorException as error:
            return "OpenUSD fails one of its own assertions" if "/pxr/usd/pcp/" in str(error) else repr(error)


def kind_of_difference(scrim: str, files: Files) -> str:
    verdict = guarded(partial(difference, scrim), [files])[0]
    return verdict if verdict in ("", TOO_LARGE) or verdict.startswith("OpenUSD") else "difference"


def reduce(scrim: str, files: Files) -> None:
    """Take out one line or block at a time, until every one left is needed for the same kind of difference."""
    kind = kind_of_difference(scrim, files)
    shrinking = True
    while shrinking:
        shrinking = False
        for block in (block for layer in files.values() for block in layer.blocks()):
            lists: list[list[Any]] = [block.members, block.metadata]
            for items in lists:
                for index in reversed(range(len(items))):
                    if block.head.startswith("variantSet") and len(items) == 1:
                        break  # an empty set is not valid text
                    taken = items.pop(index)
                    if kind_of_difference(scrim, files) == kind:
                        shrinking = True
                    else:
                        items.insert(index, taken)


def modest_stage(scrim: str, seed: int) -> Files:
    for attempt in count():
        files = make(f"{seed}.{attempt}" if attempt else f"{seed}")
        with tempfile.TemporaryDirectory() as folder:
            if warnings_if_modest(scrim, write(files, Path(folder))) is not None:
                break
    return files


def judge_seed(scrim: str, seed: int) -> str:
    verdict = difference(scrim, make(f"{seed}"))
    return difference(scrim, modest_stage(scrim, seed)) if verdict == TOO_LARGE else verdict


def judge(args: argparse.Namespace, seeds: range) -> list[str]:
    verdicts = guarded(partial(judge_seed, args.scrim), seeds)
    for index, seed in enumerate(seeds):
        if verdicts[index] and args.reduce:
            files = modest_stage(args.scrim, seed)
            reduce(args.scrim, files)
            write(files, args.reduce / str(seed))
            verdicts[index] = guarded(partial(difference, args.scrim), [files])[0] or verdicts[index]
    return verdicts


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
        batches = pool.map(partial(judge, args), [seeds[i : i + BATCH] for i in range(0, len(seeds), BATCH)])
        for seed, verdict in zip(seeds, chain.from_iterable(batches), strict=True):
            if verdict.startswith("OpenUSD"):
                faults[verdict].append(seed)
            elif verdict:
                failed += 1
                print(f"FAIL seed {seed} {verdict[:300]}", flush=True)
    for fault, where in faults.items():
        print(f"{fault}: {len(where)} stages, at seeds {where[:8]}")
    skipped = sum(map(len, faults.values()))
    print(f"random: {args.count - failed - skipped} passed, {failed} failed, {skipped} skipped")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
