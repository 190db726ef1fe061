#!/usr/bin/env python3
"""Compare value resolution with OpenUSD on random stages.

usage: random_values.py [--build DIR] [--seed N] [--count N] [--keep DIR] KIND...

  clips    clip sets in sublayers, references, variants and instances
  splines  ten splines to a stage, seen through a layer offset
  edits    ten stacks of array edits to a stage, against Vt.IntArrayEdit

Each stage is questioned as it is, and again as `scrim cat --flatten` writes it. Case N is the same on every run.
Needs a Python with openusd.
"""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import accumulate, pairwise
from pathlib import Path
from random import Random

from pxr import Sdf, Usd, Vt

Numbers = list[float] | None
Files = dict[str, str]


@dataclass
class Question:
    samples: Numbers
    times: list[float]
    values: list[Numbers]
    tolerance: float = 1e-6


def offset(r: Random) -> str:
    return r.choice(["", "", f"(offset = {r.randint(-6, 6)}; scale = {r.choice([1, 2, 0.5])})"])


def listed(items: Iterable[object]) -> str:
    return "[" + ", ".join(map(str, items)) + "]"


CLIP_ATTRIBUTES = {"d": "double", "i": "int", "t": "timecode", "a": "float[]"}


def clip_value(r: Random, kind: str) -> str:
    if r.random() < 0.07:
        return "None"
    return listed(r.randint(0, 99) for _ in range(r.choice([1, 2, 2]))) if kind == "float[]" else str(r.randint(0, 99))


def attributes(r: Random, declared: float, default: float, sampled: float) -> str:
    lines = []
    for name, kind in CLIP_ATTRIBUTES.items():
        if r.random() < declared:
            lines.append(f"{kind} {name}" + (f" = {clip_value(r, kind)}" if r.random() < default else ""))
        if r.random() < sampled:
            samples = (f"{t}: {clip_value(r, kind)}" for t in r.sample(range(-2, 14), r.randint(1, 4)))
            lines.append(f"{kind} {name}.timeSamples = {{{', '.join(samples)}}}")
    return "\n".join(lines)


def clip_file(body: Callable[[], str]) -> str:
    return f'def "Clip" {{\n{body()}\ndef "Child" {{\n{body()}\n}}\n}}'


def clip_keys(r: Random) -> list[str]:
    keys = [f'string primPath = "{r.choice(["/Clip", "/Clip", "/Clip/Child"])}"']
    if r.random() < 0.25:
        stride = r.choice([1, 2, 0.5])
        pattern = "#.#" if stride < 1 else "#"
        keys += [f'string templateAssetPath = "./clip.{pattern}.usda"', f"double templateStride = {stride}"]
        keys += [f"double templateStartTime = {r.randint(-1, 1)}", f"double templateEndTime = {r.randint(1, 5)}"]
        if r.random() < 0.4:
            keys.append(f"double templateActiveOffset = {r.choice([-0.5, 0.25, 0.5])}")
    else:
        keys.append("asset[] assetPaths = " + listed(f"@./clip.{r.randint(0, 4)}.usda@" for _ in range(3)))
        starts = r.sample(range(-2, 16), r.randint(1, 4))
        keys.append("double2[] active = " + listed((t, r.randint(0, 2)) for t in starts))
        if r.random() < 0.7:
            # Every rate is a power of two, so that no rounding decides which sample holds.
            stage = accumulate([r.randint(-4, 6), *r.choices([2, 4, 8], k=r.randint(0, 3))])
            pairs = ((t, r.choice([0, 4, 8])) for t in stage for _ in range(r.choice([1, 1, 2])))
            keys.append("double2[] times = " + listed(pairs))
    if r.random() < 0.5:
        keys.append(f"asset manifestAssetPath = @./manifest{r.randint(0, 1)}.usda@")
    if r.random() < 0.4:
        keys.append("bool interpolateMissingClipValues = 1")
    return [key for key in keys if r.random() < 0.6] if r.random() < 0.2 else keys


def clip_metadata(r: Random, chance: float) -> str:
    if r.random() > chance:
        return ""
    names = r.sample(["a", "b", "default"], r.randint(1, 2))
    sets = "\n".join(f"dictionary {name} = {{\n" + "\n".join(clip_keys(r)) + "\n}" for name in names)
    order = ""
    if r.random() < 0.3:
        chosen = json.dumps(r.sample(["a", "b", "default"], r.randint(1, 2)))
        order = f"{r.choice(['', 'prepend', 'append', 'delete'])} clipSets = {chosen}"
    return f"clips = {{\n{sets}\n}}\n{order}"


def model(r: Random, name: str, arcs: str = "", declared: float = 0.3) -> str:
    def body() -> str:
        return attributes(r, declared, 0.15, 0.05)

    child = f'def "Child" (\n{clip_metadata(r, 0.15)}\n) {{\n{body()}\n}}' if r.random() < declared + 0.3 else ""
    variant = ""
    if r.random() < 0.2:
        arcs += '\nvariants = {string v = "x"}\nprepend variantSets = "v"'
        variant = f'variantSet "v" = {{\n"x" (\n{clip_metadata(r, 0.7)}\n) {{\n{body()}\n}}\n}}'
    return f'def "{name}" (\n{arcs}\n{clip_metadata(r, 0.45)}\n) {{\n{body()}\n{child}\n{variant}\n}}\n'


def make_clips(r: Random) -> Files:
    files = {f"clip.{n}.usda": clip_file(lambda: attributes(r, 0.2, 0.5, 0.6)) for n in (0, 1, 2, 3, 0.5, 1.0, 2.5)}
    files |= {f"manifest{n}.usda": clip_file(lambda: attributes(r, 0.8, 0.3, 0.0)) for n in range(2)}
    files["base.usda"] = model(r, "Base", declared=1)
    files["weak.usda"] = model(r, "Model", f"references = @base.usda@</Base> {offset(r)}")
    files["model.usda"] = f"(subLayers = [@weak.usda@ {offset(r)}])\n" + model(r, "Model")
    files["root.usda"] = "".join(
        model(r, name, f"references = @model.usda@</Model> {offset(r)}\ninstanceable = {r.randint(0, 1)}")
        for name in "AB"
    )
    return files


def spline(r: Random) -> str:
    hermite = r.random() < 0.3
    ends = ["none", "held", "linear", "linear", "sloped(0.5)", "loop repeat", "loop reset", "loop oscillate"]
    items = ["hermite" if hermite else "bezier", f"pre: {r.choice(ends)}", f"post: {r.choice(ends)}"]
    times = sorted(r.sample(range(16), r.randint(1, 6)))
    if r.random() < 0.3:
        start = r.choice([*times, 3])
        items.append(
            f"loop: ({start}, {start + r.randint(1, 6)}, {r.randint(0, 2)}, {r.randint(0, 2)}, {r.randint(-2, 2)})"
        )

    def tangent() -> str:
        width = "" if hermite else f"{r.choice([0, 0.5, 1, 2, round(r.uniform(0, 9), 2)])}, "
        return f"({width}{r.randint(-8, 8) / 4}{r.choice(['', '', ', custom', ', autoEase'])})"

    for time in times:
        value = " & ".join(str(r.randint(-20, 20) / 2) for _ in range(r.choice([1, 1, 1, 2])))
        segment = r.choice(["none", "held", "linear", "linear", *[f"curve {tangent()}"] * 6])
        items.append(f"{time}: {value}; pre {tangent()}; post {segment}")
    return "{" + ", ".join(items) + "}"


def make_splines(r: Random) -> Files:
    kinds = ["double", "double", "float", "half", "timecode"]
    body = "\n".join(f"{r.choice(kinds)} s{n}.spline = {spline(r)}" for n in range(10))
    return {"curves.usda": f'def "A" {{\n{body}\n}}', "root.usda": f"(subLayers = [@curves.usda@ {offset(r)}])"}


def edit(r: Random) -> str:
    def step() -> str:
        item = r.choice([str(r.randint(10, 99)), f"[{r.randint(-7, 7)}]"])
        place, size = f"[{r.randint(-7, 7)}]", f"{r.randint(0, 9)}{r.choice(['', ' fill 5'])}"
        moves = [f"write {item} to {place}", f"insert {item} at {place}", f"prepend {item}", f"append {item}"]
        return r.choice([*moves, f"erase {place}", f"minsize {size}", f"resize {size}", f"maxsize {r.randint(0, 9)}"])

    return f"edit [{'; '.join(step() for _ in range(r.randint(1, 8)))}]"


def make_edits(r: Random) -> Files:
    def layer(value: Callable[[], str]) -> str:
        return 'def "A" {\n' + "".join(f"int[] e{n} = {value()}\n" for n in range(10)) + "}"

    return {
        "root.usda": "(subLayers = [@middle.usda@, @base.usda@])\n" + layer(lambda: edit(r)),
        "middle.usda": layer(lambda: edit(r)),
        "base.usda": layer(lambda: listed(range(1, r.randint(1, 7)))),
    }


def numbers(value: object) -> Numbers:
    if isinstance(value, Sdf.TimeCode):
        return [value.GetValue()]
    if isinstance(value, Vt.FloatArray | Vt.IntArray):
        return list(value)
    return [value] if isinstance(value, int | float) else None


def edit_question(attribute: Usd.Attribute) -> Question:
    """The stage itself leaves edits unapplied."""
    *edits, array = (spec.default for spec in attribute.GetPropertyStack())
    for each in reversed(edits):
        array = each.ComposeOver(array)
    return Question([], [0], [numbers(array)])


def spline_question(attribute: Usd.Attribute, times: list[float]) -> Question:
    """Leaves out the times at which OpenUSD's inner loop disagrees with its own baking of that loop."""
    tolerance = {"half": 4e-3, "float": 1e-5}.get(str(attribute.GetTypeName()), 1e-6)
    baked = attribute.GetSpline()
    baked.BakeInnerLoops()
    if baked.HasRegressiveTangents():  # beside a vertical, OpenUSD's closed-form root keeps about five digits
        tolerance = max(tolerance, 1e-3)
    times = [t for t in times if close(numbers(attribute.Get(t)), numbers(baked.Eval(t)), tolerance)]
    return Question([], times, [numbers(attribute.Get(t)) for t in times], tolerance)


def sample_question(attribute: Usd.Attribute, times: list[float]) -> Question:
    """Leaves out the times at which OpenUSD interpolates between other samples than those it lists."""
    samples = attribute.GetTimeSamples()

    def follows_list(time: float) -> bool:
        lower = max((s for s in samples if s <= time), default=samples[0])
        upper = min((s for s in samples if s >= time), default=samples[-1])
        return bool(attribute.GetBracketingTimeSamples(time) == (lower, upper))

    times = times + samples + [(a + b) / 2 for a, b in pairwise(samples) if b - a > 1e-6]
    kept = [t for t in times if not samples or follows_list(t)]
    agreed = kept == times
    # Between samples, though not at them, OpenUSD reads a clip's block as the manifest's default.
    blocks = {s for s in samples if attribute.Get(s) is None}
    times = [t for t in kept if t in samples or not blocks.intersection(attribute.GetBracketingTimeSamples(t) or ())]
    return Question(samples if agreed else None, times, [numbers(attribute.Get(t)) for t in times])


def ask_openusd(r: Random, root: Path) -> dict[str, Question]:
    stage = Usd.Stage.Open(str(root))
    questions = {}
    for prim in stage.Traverse(Usd.TraverseInstanceProxies()):
        # OpenUSD looks for the clips of an instance proxy at the wrong path.
        for attribute in (prim.GetPrimInPrototype() or prim).GetAttributes():
            times = [r.uniform(-30, 50) for _ in range(12)] + [r.randint(-30, 50) for _ in range(12)]
            if attribute.GetTypeName() == Sdf.ValueTypeNames.IntArray:
                question = edit_question(attribute)
            else:
                question = (spline_question if attribute.HasSpline() else sample_question)(attribute, times)
            questions[f"{prim.GetPath()} {attribute.GetName()}"] = question
    return questions


def close(want: Numbers, got: Numbers, tolerance: float) -> bool:
    if want is None or got is None or len(want) != len(got):
        return want == got
    return all(math.isclose(a, b, rel_tol=tolerance, abs_tol=tolerance) for a, b in zip(want, got, strict=True))


def first_difference(probe: Path, file: Path, questions: dict[str, Question]) -> str:
    lines = "".join(f"{name} {' '.join(map(repr, q.times))}\n" for name, q in questions.items())
    output = subprocess.run([probe, file], input=lines, capture_output=True, text=True, check=True).stdout
    answers = map(json.loads, output.splitlines())
    for name, q in questions.items():
        samples, values = next(answers), next(answers)
        if q.samples is not None and not close(q.samples, samples, 1e-12):
            return f"{file.name} {name}: expected samples at {q.samples}, got {samples}"
        for time, want, got in zip(q.times, q.values, values, strict=True):
            if not close(want, got, q.tolerance):
                return f"{file.name} {name} at {time}: expected {want}, got {got}"
    return ""


KINDS = {"clips": make_clips, "splines": make_splines, "edits": make_edits}


def judge(kind: str, seed: int, build: Path, work: Path) -> str:
    r = Random(seed)
    work.mkdir(parents=True, exist_ok=True)
    for name, text in KINDS[kind](r).items():
        (work / name).write_text(f"#usda 1.2\n{text}\n")
    root, flat, probe = work / "root.usda", work / "flat.usda", build / "tests" / "value_probe"
    questions = ask_openusd(r, root)
    subprocess.run([build / "scrim", "cat", root, "--flatten", "--quiet", "-o", flat], check=True)
    return first_difference(probe, root, questions) or first_difference(probe, flat, questions)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("kinds", nargs="+", choices=KINDS)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--seed", type=int, default=0, help="the first case")
    parser.add_argument("--count", type=int, default=100, help="stages of each kind")
    parser.add_argument("--keep", type=Path, help="write the stages here, and leave them")
    args = parser.parse_args()
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # OpenUSD warns about the deliberately odd cases
    sys.stderr = sys.stdout
    failed = 0
    for kind in args.kinds:
        for seed in range(args.seed, args.seed + args.count):
            with tempfile.TemporaryDirectory() as work:
                verdict = judge(kind, seed, args.build, (args.keep or Path(work)) / f"{kind}{seed}")
            if verdict:
                failed += 1
                print(f"FAIL {kind} {seed}: {verdict}", flush=True)
    print(f"{'+'.join(args.kinds)}: {len(args.kinds) * args.count - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
