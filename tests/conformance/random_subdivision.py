#!/usr/bin/env python3
"""Compare `scrim extract --subdivide` with OpenSubdiv on random cages.

usage: random_subdivision.py [--build DIR] [--seed N] [--count N] [--keep DIR]

Each cage is an open or closed grid with split, joined and missing faces, creases, corners, holes and UV islands,
under random rules. Every refined position and UV must agree. Case N is the same on every run.
Needs a C++ compiler, and the Python of a conda environment with openusd, which brings OpenSubdiv.
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from random import Random

import numpy as np
from scipy.spatial import cKDTree

from protocol import Scene

TOLERANCE = 2e-5
SHARPNESSES = [0.3, 0.75, 1, 1.5, 2, 2.6, 10]
# In the order of OpenSubdiv's enumerations.
RULES = {
    "subdivisionScheme": ["bilinear", "catmullClark", "loop"],
    "interpolateBoundary": ["none", "edgeOnly", "edgeAndCorner"],
    "faceVaryingLinearInterpolation": ["none", "cornersOnly", "cornersPlus1", "cornersPlus2", "boundaries", "all"],
    "triangleSubdivisionRule": ["catmullClark", "smooth"],
}


def make_faces(r: Random, side: int, triangles: bool) -> list[list[int]]:
    cells = side - r.randrange(2)  # with one for each point, the grid closes into a torus
    missing = r.choice([0, 0.1])
    faces: list[list[int]] = []
    for y in range(cells):
        for x in range(cells):
            a, b, c, d = ((x + i) % side + (y + k) % side * side for i, k in [(0, 0), (1, 0), (1, 1), (0, 1)])
            if r.random() < missing:
                continue
            if triangles or r.random() < 0.25:
                faces += r.choice([[[a, b, c], [a, c, d]], [[a, b, d], [b, c, d]]])
            elif faces and faces[-1][1:3] == [a, d] and len(faces[-1]) == 4 and r.random() < 0.2:
                faces[-1][2:2] = [b, c]
            else:
                faces.append([a, b, c, d])
    return faces


def make_uv_indices(r: Random, faces: list[list[int]]) -> list[int]:
    """Islands in bands, with stray faces and corners. Two values never alternate around a point, as OpenSubdiv
    then counts three."""
    numbers: dict[tuple[int, int], int] = {}
    bands, scatter = r.randint(1, 3), r.choice([0, 0.1])
    indices: list[int] = []
    for i, face in enumerate(faces):
        island = bands + i if r.random() < scatter else i * bands // len(faces)
        for point in face:
            indices.append(numbers.setdefault((point, bands + i if r.random() < scatter / 2 else island), len(numbers)))
    return indices


def unbroken_edges(faces: list[list[int]], uv_indices: list[int]) -> list[tuple[int, ...]]:
    """What OpenSubdiv makes of a crease along a seam depends on the order in which it met the faces."""
    values = iter(uv_indices)
    seen: dict[tuple[int, ...], set[tuple[int, ...]]] = {}
    for face in faces:
        corners = [(point, next(values)) for point in face]
        for side in zip(corners, corners[1:] + corners[:1], strict=True):
            points, uvs = zip(*sorted(side), strict=True)
            seen.setdefault(points, set()).add(uvs)
    return [edge for edge, uvs in seen.items() if len(uvs) == 1]


def counted(items: Sequence[float] | Sequence[tuple[float, ...]]) -> str:
    return f"{len(items)} " + " ".join(map(str, np.ravel(np.array(items, object))))


def make_case(r: Random, levels: int) -> tuple[str, str]:
    """A cage as USDA, and as the probe reads it."""
    choices = [r.choice([0, 1, 1, 1, 2, 2]), r.randrange(3), r.randrange(6), r.randrange(2)]
    side = r.randint(4, 6)
    faces = make_faces(r, side, choices[0] == 2)
    points = [(r.random(), r.random(), r.random()) for _ in range(side * side)]
    uv_indices = make_uv_indices(r, faces)
    uvs = [(r.random(), r.random()) for _ in range(max(uv_indices) + 1)]
    edges = unbroken_edges(faces, uv_indices)
    ends = list(chain(*r.sample(edges, r.choice([0, len(edges) // 10, len(edges) // 3]))))
    sharp_points = r.sample(range(len(points)), r.randrange(3))
    crease_sharpness = [r.choice(SHARPNESSES) for _ in ends[::2]]
    point_sharpness = [r.choice(SHARPNESSES) for _ in sharp_points]
    holes = sorted(r.sample(range(len(faces)), r.randrange(2)))
    sizes, corners = [len(face) for face in faces], list(chain(*faces))
    lines = [f'token {name} = "{words[i]}"' for (name, words), i in zip(RULES.items(), choices, strict=True)] + [
        f"point3f[] points = {points}",
        f"int[] faceVertexCounts = {sizes}",
        f"int[] faceVertexIndices = {corners}",
        f'texCoord2f[] primvars:st = {uvs} (interpolation = "faceVarying")',
        f"int[] primvars:st:indices = {uv_indices}",
        f"int[] holeIndices = {holes}",
        f"int[] creaseIndices = {ends}",
        f"int[] creaseLengths = {[2] * len(crease_sharpness)}",
        f"float[] creaseSharpnesses = {crease_sharpness}",
        f"int[] cornerIndices = {sharp_points}",
        f"float[] cornerSharpnesses = {point_sharpness}",
    ]
    question = [*map(str, [levels, *choices]), counted(points), counted([(*uv, 0.0) for uv in uvs])]
    question += [counted(items) for items in (sizes, corners, uv_indices, holes, ends, sharp_points)]
    question += [counted(crease_sharpness), counted(point_sharpness)]
    return '#usda 1.0\ndef Mesh "M" {\n' + "\n".join(lines) + "\n}\n", "\n".join(question)


def judge(seed: int, scrim: Path, probe: Path, work: Path) -> str:
    r = Random(seed)
    levels = r.randint(1, 3)
    usda, question = make_case(r, levels)
    cage = work / f"{seed}.usda"
    cage.write_text(usda)
    answer = subprocess.run([probe], input=question, capture_output=True, text=True, check=True).stdout
    want = np.array(answer.split(), float).reshape(-1, 5)
    subprocess.run(
        [scrim, "extract", cage, "--subdivide", str(levels), "--strict", "-q", "-o", work / "out"], check=True
    )
    scene = Scene(work / "out")
    got, triangles = np.zeros((0, 5)), 0
    for g in scene.records["geometry"]:
        got = np.hstack([scene.array(g["positions"], g["vertices"], 3), scene.array(g["uv"], g["vertices"], 2)])
        got[:, 4] = 1 - got[:, 4]
        triangles = g["index_count"] // 3
    wanted_triangles = len(want) // (3 if '"loop"' in usda else 2)
    if triangles != wanted_triangles:
        return f"{triangles} triangles, not {wanted_triangles}"
    for name, width in [("positions", 3), ("UVs", 5)] if triangles else []:
        a, b = want[:, :width], got[:, :width]
        error = max(cKDTree(a).query(b)[0].max(), cKDTree(b).query(a)[0].max())
        if error > TOLERANCE:
            return f"{name} differ by {error:.2g}"
    return ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--seed", type=int, default=0, help="the first case")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--keep", type=Path, help="write the cages into this folder, and leave them")
    args = parser.parse_args()
    probe, source = args.build / "opensubdiv_probe", Path(__file__).with_name("opensubdiv_probe.cpp")
    if not probe.exists() or probe.stat().st_mtime < source.stat().st_mtime:
        libraries = f"{sys.prefix}/lib"
        flags = [f"-I{sys.prefix}/include", f"-L{libraries}", f"-Wl,-rpath,{libraries}", "-losdCPU"]
        subprocess.run(["c++", "-std=c++17", source, "-o", probe, *flags], check=True)
    failed = 0
    with tempfile.TemporaryDirectory() as work:
        for seed in range(args.seed, args.seed + args.count):
            if verdict := judge(seed, args.build / "scrim", probe, args.keep or Path(work)):
                failed += 1
                print(f"FAIL {seed}: {verdict}", flush=True)
    print(f"subdivision: {args.count - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
