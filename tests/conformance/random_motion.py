#!/usr/bin/env python3
"""Play random animated stages, and compare them with OpenUSD at whole and fractional time codes."""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from random import Random

import numpy as np
from pxr import Gf, Usd

from compare_scene import compare
from protocol import Mismatch, Scene
from reference import Reference

POINTS = 4
FACES = "int[] faceVertexCounts = [3, 3]\nint[] faceVertexIndices = [0, 1, 2, 0, 2, 3]"
BINDING = '(prepend apiSchemas = ["SkelBindingAPI"])'


def prim(kind: str, name: str, *lines: str, about: str = "") -> str:
    return f'def {kind} "{name}" {about} {{\n' + "\n".join(lines) + "\n}"


def tokens(names: list[str]) -> str:
    return "[" + ", ".join(f'"{name}"' for name in names) + "]"


class Maker:
    def __init__(self, seed: int) -> None:
        self.r = Random(seed)
        self.start = self.r.choice([0, 1, -20, 1001])
        self.end = self.start + self.r.randint(4, 40)

    def times(self) -> list[float]:
        count = self.r.randint(2, 4)
        return sorted(t / 2 for t in self.r.sample(range(2 * self.start - 6, 2 * self.end + 6), count))

    def sampled(self, declaration: str, value: Callable[[], object], times: list[float] | None = None) -> str:
        if times is None and self.r.random() < 0.35:
            return f"{declaration} = {value()}"
        return f"{declaration}.timeSamples = {{{', '.join(f'{t}: {value()}' for t in times or self.times())}}}"

    def vector(self, low: float = -2, high: float = 2) -> tuple[float, ...]:
        return tuple(round(self.r.uniform(low, high), 3) for _ in range(3))

    def vectors(self, count: int, low: float = -2, high: float = 2) -> list[tuple[float, ...]]:
        return [self.vector(low, high) for _ in range(count)]

    def turn(self) -> tuple[float, ...]:
        q = np.array([self.r.gauss(0, 1) for _ in range(4)])
        return tuple((q / np.linalg.norm(q)).tolist())

    def matrix(self) -> Gf.Matrix4d:
        placed = Gf.Matrix4d().SetRotate(Gf.Quatd(*self.turn())).SetTranslateOnly(self.vector())
        return Gf.Matrix4d().SetScale(self.vector(0.5, 1.5)) * placed

    def spline(self) -> str:
        kinds = ["held", "linear", "curve (0.4, 20)"]
        knots = [f"{t}: {self.r.randint(-90, 90)}; post {self.r.choice(kinds)}," for t in self.times()]
        return "float xformOp:rotateY.spline = {\nbezier,\n" + "\n".join(knots) + "\n}"

    def transform(self) -> str:
        r = self.r
        scales = [(0, 0, 0), (-1, 1, 1), (1, -2, 1), (2, 2, 2), self.vector(0.5, 2), self.vector(0.5, 2)]
        # Between matrix samples a frame apart or less, scrim keeps a turn rigid where OpenUSD shears it.
        apart = sorted({2.0 * (t // 2) for t in self.times()})
        ops = {
            "translate": self.sampled("double3 xformOp:translate", self.vector),
            "rotateXYZ": self.sampled("float3 xformOp:rotateXYZ", lambda: self.vector(-200, 200)),
            "rotateZ": self.sampled("float xformOp:rotateZ", lambda: r.choice([0, 180, 360, 720])),
            "rotateY": self.spline(),
            "orient": self.sampled("quatd xformOp:orient", self.turn),
            "transform": self.sampled(
                "matrix4d xformOp:transform", self.matrix, apart if r.random() < 0.65 else apart[:1]
            ),
            "scale": self.sampled("float3 xformOp:scale", lambda: r.choice(scales)),
        }
        order = [name for name in ops if r.random() < 0.3]
        if r.random() < 0.2:
            r.shuffle(order)
        lines = [ops[name] for name in order]
        if r.random() < 0.2:
            lines.append(self.sampled("token visibility", lambda: r.choice(['"inherited"', '"invisible"'])))
        return "\n".join([*lines, f"uniform token[] xformOpOrder = {tokens([f'xformOp:{n}' for n in order])}"])

    def gprim(self, name: str) -> str:
        kind = self.r.choice(["Mesh", "Mesh", "Cube", "Cone"])
        lines = {
            "Mesh": [FACES, self.sampled("point3f[] points", lambda: self.vectors(POINTS))],
            "Cube": [self.sampled("double size", lambda: self.r.uniform(0.5, 2))],
            "Cone": [self.sampled(f"double {n}", lambda: self.r.uniform(0.5, 2)) for n in ("radius", "height")],
        }
        return prim(kind, name, self.transform(), *lines[kind])

    def instancer(self, name: str, path: str, depth: int) -> str:
        r, times = self.r, self.times()
        lines = [
            f"rel prototypes = [<{path}/A>, <{path}/B>]",
            self.sampled("int[] protoIndices", lambda: [r.randint(0, 1) for _ in range(3)]),
            self.sampled("int64[] invisibleIds", lambda: r.sample(range(3), r.randint(0, 1))),
            self.sampled("point3f[] positions", lambda: self.vectors(3), times),
            self.sampled("quatf[] orientationsf", lambda: [self.turn() for _ in range(3)], times),
            self.sampled("float3[] scales", lambda: self.vectors(3, 0.5, 2), times),
        ]
        if r.random() < 0.4:
            for rate, most in (("velocities", 5), ("accelerations", 9), ("angularVelocities", 400)):
                lines.append(self.sampled(f"vector3f[] {rate}", lambda m=most: self.vectors(3, -m, m), times))  # type: ignore[misc]
        below = [self.gprim("A"), self.anything("B", f"{path}/B", depth + 1, skins=False)]
        return prim("PointInstancer", name, self.transform(), *lines, *below)

    def blend_shape(self, name: str) -> str:
        points = self.r.sample(range(POINTS), 2)
        weights = self.r.sample([-0.5, 0.1, 0.25, 0.7, 1.5], self.r.randint(0, 3))
        lines = [
            f"uniform vector3f[] inbetweens:s{i} = {self.vectors(2)} (weight = {weight})"
            for i, weight in enumerate(weights)
        ]
        lines += [f"uniform vector3f[] offsets = {self.vectors(2)}", f"uniform int[] pointIndices = {points}"]
        return prim("BlendShape", name, *lines)

    def character(self, name: str, path: str) -> str:
        r, joints = self.r, ["a", "a/b", "a/b/x/c", "d", "a/e", "d/f"]
        moved, used, width = r.sample(joints, 4), r.sample(joints, 6), r.choice([1, 2, 6])
        weights = np.array([[r.random() for _ in range(width)] for _ in range(POINTS)])
        skeleton = [f"uniform token[] joints = {tokens(joints)}", f"rel skel:animationSource = <{path}/Motion>"]
        for kind in ("bind", "rest"):
            skeleton.append(f"uniform matrix4d[] {kind}Transforms = [{', '.join(str(self.matrix()) for _ in joints)}]")
        animation = [
            f"uniform token[] joints = {tokens(moved)}",
            'uniform token[] blendShapes = ["q", "other", "p"]',
            self.sampled("float[] blendShapeWeights", lambda: list(self.vector(-1, 2))),
            self.sampled("float3[] translations", lambda: self.vectors(4)),
            self.sampled("quatf[] rotations", lambda: [self.turn() for _ in moved]),
            f"half3[] scales = {self.vectors(4, 0.5, 1.5)}",
        ]
        about = f'(interpolation = "vertex"\nelementSize = {width})'
        mesh = [
            self.sampled("point3f[] points", lambda: self.vectors(POINTS)),
            f"rel skel:skeleton = <{path}/Bones>\nuniform token[] skel:joints = {tokens(used)}",
            f"int[] primvars:skel:jointIndices = {[r.randrange(6) for _ in range(POINTS * width)]} {about}",
            f"float[] primvars:skel:jointWeights = {(weights.T / weights.sum(axis=1)).T.ravel().tolist()} {about}",
            f"matrix4d primvars:skel:geomBindTransform = {self.matrix()}",
            f'uniform token[] skel:blendShapes = ["p", "q"]\nrel skel:blendShapeTargets = [<{path}/P>, <{path}/Q>]',
        ]
        parts = [
            prim("Mesh", "Skin", FACES, self.transform(), *mesh, about=BINDING),
            prim("Skeleton", "Bones", self.transform(), *skeleton, about=BINDING),
            prim("SkelAnimation", "Motion", *animation),
        ]
        return prim("SkelRoot", name, self.transform(), *parts, self.blend_shape("P"), self.blend_shape("Q"))

    def anything(self, name: str, path: str, depth: int = 0, skins: bool = True) -> str:
        choice = self.r.random() if depth < 2 else 1
        if choice < 0.25:
            return self.instancer(name, path, depth)
        if choice < 0.5 and skins:
            return self.character(name, path)
        if choice < 0.8:
            return prim("Xform", name, self.transform(), self.anything("C", f"{path}/C", depth + 1, skins))
        return self.gprim(name)

    def stage(self) -> str:
        head = f"startTimeCode = {self.start}\nendTimeCode = {self.end}\ntimeCodesPerSecond = {self.r.choice([24, 60])}"
        still = prim("Cube", "Still", "double size = 6")  # tolerances are shares of the scene's size
        return f"#usda 1.0\n(\n{head}\n)\n{still}\n{self.anything('Top', '/Top')}\n"


def judge(seed: int, scrim: Path, work: Path) -> str:
    maker, file = Maker(seed), work / f"{seed}.usda"
    file.write_text(maker.stage())
    subprocess.run([scrim, "extract", file, "-q", "-o", work / "out"], check=True, stderr=subprocess.DEVNULL)
    stage, scene = Usd.Stage.Open(str(file)), Scene(work / "out")
    whole = [maker.start, maker.end, *(maker.r.randint(maker.start, maker.end) for _ in range(3))]
    # Babylon.js holds a matrix key until the next, so that is judged at whole time codes alone.
    trials = [(None, False), *((t, hold) for t in whole for hold in (False, True))]
    trials += [(maker.r.randrange(maker.start, maker.end) + share, False) for share in (0.13, 0.5, 0.77)]  # type: ignore[misc]
    for time, hold in trials:
        want = Reference(stage, Usd.TimeCode(maker.start if time is None else time))
        try:
            compare(want.draws, want.loose, scene.draws(time, hold), 2e-5 if time is None else 1e-3, only_shape=True)
        except Mismatch as error:
            return f"at {time}: {error}"
    return ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--seed", type=int, default=0, help="the first case")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--keep", type=Path, help="write the stages into this folder, and leave them")
    args = parser.parse_args()
    failed = 0
    with tempfile.TemporaryDirectory() as work:
        for seed in range(args.seed, args.seed + args.count):
            if verdict := judge(seed, args.build / "scrim", args.keep or Path(work)):
                failed += 1
                print(f"FAIL {seed}: {verdict}", flush=True)
    print(f"random motion: {args.count - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
