#!/usr/bin/env python3
"""Compare the C player's skinned and morphed points with OpenUSD's, between frames.

usage: compare_poses.py [--build DIR] [--seed N] [--count N] [--keep DIR] [FILE...]

It takes the files given, and N random rigs. Each point's whole course through time must be matched by one vertex
of a mesh of that name, and each of that mesh's vertices by a point. Needs a Python with openusd and scipy.
"""

import argparse
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from random import Random

import numpy as np
from pxr import Usd
from scipy.spatial import cKDTree

from protocol import Array
from random_rigs import write_rig
from reference import Reference, Unjudged

TIMES = 8
# A share of the size of all that is compared. Between frames, each transform is keyed to within 4e-4 of a radian,
# and the errors of a chain add up.
TOLERANCE = 2e-3

# For each mesh name, a row for each point: x, y and z at one time after another.
Courses = dict[str, Array]


def join(frames: list[list[tuple[str, Array]]]) -> Courses:
    """Each frame lists the same meshes in the same order."""
    if len({tuple((name, len(points)) for name, points in frame) for frame in frames}) > 1:
        raise Unjudged("meshes come and go")
    named = defaultdict(list)
    for poses in zip(*frames, strict=True):
        named[poses[0][0]].append(np.hstack([points for _, points in poses]))
    return {name: np.vstack(rows) for name, rows in named.items()}


def ask_openusd(stage: Usd.Stage, times: list[float]) -> Courses:
    frames = []
    for time in times:
        draws = Reference(stage, Usd.TimeCode(time)).draws
        deformed = {label(stage, draw.name) for draw in draws if draw.note.get("deformed")}
        frame = []
        for draw in (draw for draw in draws if label(stage, draw.name) in deformed):
            points = draw.points[np.unique(draw.indices)]
            frame += [(label(stage, draw.name), points @ world[:3, :3] + world[3, :3]) for world in draw.worlds]
        frames.append(frame)
    return join(frames)


def label(stage: Usd.Stage, path: str) -> str:
    prim = stage.GetPrimAtPath(path)
    return prim.GetMetadata("displayName") or prim.GetName()


def ask_player(probe: Path, file: Path, times: list[float]) -> Courses:
    command = [str(probe), str(file), *map(repr, times)]
    lines = subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout.splitlines()
    poses = [
        (name.removesuffix(" instance"), np.array(numbers.split(), float).reshape(-1, 3))
        for name, numbers in (line.rsplit("\t", 1) for line in lines)
    ]
    each = len(poses) // len(times)
    return join([poses[i * each : (i + 1) * each] for i in range(len(times))])


def worst_error(probe: Path, file: Path, r: Random) -> tuple[float, str]:
    """The largest difference in one coordinate, as a share of the size, and the mesh that has it."""
    stage = Usd.Stage.Open(str(file))
    times = [r.uniform(stage.GetStartTimeCode(), stage.GetEndTimeCode()) for _ in range(TIMES)]
    want, got = ask_openusd(stage, times), ask_player(probe, file, times)
    if not want:
        raise Unjudged("nothing is skinned or morphed")
    size = float(np.linalg.norm(np.ptp(np.vstack(list(want.values()))[:, :3], axis=0)))

    def distance(a: Array, b: Array) -> float:
        return max(cKDTree(b).query(a, p=np.inf)[0].max(), cKDTree(a).query(b, p=np.inf)[0].max())

    return max((distance(want[name], got[name]) / size if name in got else np.inf, name) for name in want)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--seed", type=int, default=0, help="the first rig")
    parser.add_argument("--count", type=int, default=100, help="random rigs")
    parser.add_argument("--keep", type=Path, help="write the rigs here, and leave them")
    args = parser.parse_args()
    errors, failed = [], 0
    with tempfile.TemporaryDirectory() as work:
        rigs = [(args.keep or Path(work)) / f"rig{seed}.usda" for seed in range(args.seed, args.seed + args.count)]
        for rig in rigs:
            write_rig(Random(rig.name), rig)
        for file in args.files + rigs:
            try:
                error, name = worst_error(args.build / "tests" / "pose_probe", file, Random(file.name))
            except Unjudged as why:
                print(f"skip {file.name}: {why}")
                continue
            errors.append(error)
            if not error <= TOLERANCE:
                failed += 1
                print(f"FAIL {file.name}: {name} is off by {error:.2g} of the size", flush=True)
    if errors:
        print(f"errors, as shares of the size: median {np.median(errors):.2g}, largest {max(errors):.2g}")
    print(f"poses: {len(errors) - failed} passed, {failed} failed")
    return 1 if failed or not errors else 0


if __name__ == "__main__":
    sys.exit(main())
