"""Hold the `scrim` command against OpenUSD on a folder of USD files.

usage: tools/conda-run openusd python tests/conformance/conform.py --corpus DIR
           [--scrim PATH] [--only TEXT] [--jobs N] SUITE...

  text    scrim cat FILE -o X.usda            same specs and fields as FILE
  crate   scrim cat FILE -o X.usdc            the same, through the binary writer
  stacks  scrim explain FILE --json           same prims, same opinions in the same order
  stages  scrim cat FILE --flatten -o X.usda  same answers as the composed FILE
  scenes  scrim extract FILE -o DIR           before playback, draws what OpenUSD computes at the start time
  motion  scrim extract FILE -o DIR           and, played, at three later frames
  description  scrim extract FILE -o DIR      same cameras, lights, variant sets and physics; on the scenes cases
  gltf         scrim convert FILE -o X.glb    same shapes in the same places; on the scenes cases
  gltf-motion  scrim convert FILE -o X.glb    and, played, at three later frames; on the motion cases

Every USD file under DIR is a case, unless DIR/cases.tsv lists them: a path, a tab, then its suites. A case is
skipped when OpenUSD cannot open it or has no single answer for it.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
from pxr import Sdf, Tf, Usd, UsdGeom

import compare_data
from compare_description import compare_description
from compare_scene import compare
from gltf import Gltf
from protocol import Array, Draw, Mismatch, Scene, require
from reference import Reference, Unjudged, start_time


def run(*command: object) -> str:
    try:
        done = subprocess.run([str(c) for c in command], capture_output=True, text=True, errors="replace", timeout=120)
    except subprocess.TimeoutExpired:
        raise Mismatch("no answer in 120 s") from None
    require(done.returncode == 0, f"exit {done.returncode}: {done.stderr.strip()[-200:]}")
    return done.stdout


def layer_suite(extension: str) -> Callable[[str, str, Path], None]:
    def check(scrim: str, file: str, work: Path) -> None:
        out = work / f"out.{extension}"
        run(scrim, "cat", file, "-o", out)
        require(
            out.read_bytes().startswith(b"#usda" if extension == "usda" else b"PXR-USDC"), f"not a {extension} file"
        )
        compare_data.compare_layers(file, str(out))

    return check


def check_stacks(scrim: str, file: str, work: Path) -> None:
    rows = [json.loads(line) for line in run(scrim, "explain", file, "--json").splitlines()]
    got = {r["path"]: [[os.path.basename(o["layer"]), o["path"]] for o in r["opinions"]] for r in rows}
    want = compare_data.stacks(Usd.Stage.Open(file))
    require(list(want) == list(got), f"prims differ or are out of order: {sorted(want.keys() ^ got.keys())[:2]}")
    for path, stack in want.items():
        require(stack == got[path], f"{path}: expected {stack}, got {got[path]}")


def check_stages(scrim: str, file: str, work: Path) -> None:
    run(scrim, "cat", file, "--flatten", "-o", work / "out.usda")
    flat = Usd.Stage.Open(str(work / "out.usda"))
    require(
        len([x for x in flat.GetUsedLayers() if not x.anonymous]) == 1, "the flattened layer still needs other layers"
    )
    compare_data.compare_stages(Usd.Stage.Open(file), flat)


def check_scenes(scrim: str, file: str, work: Path) -> None:
    stage = Usd.Stage.Open(file)
    time = start_time(stage)
    want = Reference(stage, time)
    run(scrim, "extract", file, "-o", work)
    scene = Scene(work)
    header = scene.records["scene"][0]
    require(header["z_up"] == (UsdGeom.GetStageUpAxis(stage) == "Z"), "wrong up axis")
    require(abs(header["meters"] / UsdGeom.GetStageMetersPerUnit(stage) - 1) < 1e-6, "wrong metersPerUnit")
    require(abs(header["fps"] / stage.GetTimeCodesPerSecond() - 1) < 1e-6, "wrong timeCodesPerSecond")
    deformed = any(d.note.get("deformed") for d in want.draws)
    compare(want.draws, want.loose, scene.draws(), 2e-4 if deformed else 2e-5)


def check_motion(scrim: str, file: str, work: Path) -> None:
    stage = Usd.Stage.Open(file)
    first, last = stage.GetStartTimeCode(), stage.GetEndTimeCode()
    run(scrim, "extract", file, "-o", work)
    scene = Scene(work)
    for share in (0.37, 0.71, 1.0):
        time = first + int((last - first) * share)
        want = Reference(stage, Usd.TimeCode(time))
        try:
            for hold_matrices in (False, True):
                compare(want.draws, want.loose, scene.draws(time, hold_matrices), 1e-3, only_shape=True)
        except Mismatch as error:
            raise Mismatch(f"at time {time:g}: {error}") from None


def check_description(scrim: str, file: str, work: Path) -> None:
    stage = Usd.Stage.Open(file)
    run(scrim, "extract", file, "--node-paths", "-o", work)
    compare_description(stage, start_time(stage), json.loads((work / "description.json").read_text()))


def to_stage_space(stage: Usd.Stage) -> Array:
    """From metres with Y up."""
    matrix = np.eye(4)
    turn = [[1, 0, 0], [0, 0, 1], [0, -1, 0]] if UsdGeom.GetStageUpAxis(stage) == "Z" else np.eye(3)
    matrix[:3, :3] = np.array(turn) / UsdGeom.GetStageMetersPerUnit(stage)
    return matrix


def compare_gltf(want: Reference, got: list[Draw], tolerance: float, only_shape: bool) -> None:
    """glTF has no analytic shapes, so a mesh made from one stands for the shape that fills its box."""
    shapes = {d.name: d for d in want.draws if not len(d.counts)}
    for i, mesh in enumerate(got):
        if shape := shapes.get(mesh.name):
            stretch = np.ptp(mesh.points, axis=0) / np.ptp(shape.points, axis=0)
            got[i] = replace(shape, points=shape.points * stretch, worlds=mesh.worlds)
    compare([replace(d, corner={}) for d in want.draws], want.loose, got, tolerance, only_shape)


def check_gltf(scrim: str, file: str, work: Path) -> None:
    stage = Usd.Stage.Open(file)
    want = Reference(stage, start_time(stage))
    run(scrim, "convert", file, "--node-paths", "-o", work / "out.glb")
    compare_gltf(want, Gltf(work / "out.glb").draws(to_stage_space(stage)), 2e-4, only_shape=False)


def check_gltf_motion(scrim: str, file: str, work: Path) -> None:
    stage = Usd.Stage.Open(file)
    first, last = stage.GetStartTimeCode(), stage.GetEndTimeCode()
    run(scrim, "convert", file, "--node-paths", "-o", work / "out.glb")
    gltf = Gltf(work / "out.glb")
    for frames in (int((last - first) * share) for share in (0.37, 0.71, 1.0)):
        want = Reference(stage, Usd.TimeCode(first + frames))
        got = gltf.draws(to_stage_space(stage), frames / stage.GetTimeCodesPerSecond())
        compare_gltf(want, got, 1e-3, only_shape=True)


SUITES = {
    "text": layer_suite("usda"),
    "crate": layer_suite("usdc"),
    "stacks": check_stacks,
    "stages": check_stages,
    "scenes": check_scenes,
    "motion": check_motion,
    "description": check_description,
    "gltf": check_gltf,
    "gltf-motion": check_gltf_motion,
}
BORROWED_CASES = {"description": "scenes", "gltf": "scenes", "gltf-motion": "motion"}


def silence() -> None:
    """OpenUSD warns about the deliberately odd cases; the verdict is what matters here."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)


def judge(job: tuple[str, str, str]) -> tuple[str, str]:
    """PASS, FAIL or SKIP, and why."""
    suite, scrim, file = job
    try:
        Sdf.Layer.OpenAsAnonymous(file)
    except Tf.ErrorException:
        return "SKIP", "OpenUSD cannot open it"
    with tempfile.TemporaryDirectory() as work:
        try:
            SUITES[suite](scrim, file, Path(work))
        except Mismatch as error:
            return "FAIL", str(error)
        except Unjudged as error:
            return "SKIP", str(error)
        except (Tf.ErrorException, OSError, ValueError, KeyError, IndexError, TypeError, RuntimeError) as error:
            return "FAIL", f"{type(error).__name__}: {' '.join(str(error).split())[:200]}"
    return "PASS", ""


def list_cases(corpus: Path) -> list[list[str]]:
    """Each file, and the suites that it takes part in."""
    if (corpus / "cases.tsv").exists():
        return [line.split("\t") for line in (corpus / "cases.tsv").read_text().splitlines()]
    files = sorted(file for file in corpus.rglob("*") if file.suffix in (".usd", ".usda", ".usdc", ".usdz"))
    return [[str(file.relative_to(corpus)), " ".join(SUITES)] for file in files]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("suites", nargs="+", choices=SUITES)
    parser.add_argument("--scrim", default="build/scrim")
    parser.add_argument("--corpus", type=Path, required=True)
    parser.add_argument("--only", default="", help="only cases whose path contains this")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    args = parser.parse_args()
    if not os.access(args.scrim, os.X_OK):
        parser.error(f"{args.scrim} is not built")
    rows = list_cases(args.corpus)
    cases = [
        (s, path)
        for s in args.suites
        for path, suites in rows
        if BORROWED_CASES.get(s, s) in suites.split() and args.only in path
    ]
    if not cases:
        parser.error("no case matches")
    jobs = [(s, os.path.abspath(args.scrim), str((args.corpus / path).absolute())) for s, path in cases]
    tally: Counter[str] = Counter()
    with ProcessPoolExecutor(args.jobs, initializer=silence) as pool:
        for (suite, path), (verdict, why) in zip(cases, pool.map(judge, jobs), strict=True):
            tally[verdict] += 1
            if why:
                print(f"{verdict} {suite} {path}: {why[:400]}", flush=True)
    print(f"{'+'.join(args.suites)}: {tally['PASS']} passed, {tally['FAIL']} failed, {tally['SKIP']} skipped")
    return 1 if tally["FAIL"] else 0


if __name__ == "__main__":
    sys.exit(main())
