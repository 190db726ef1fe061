"""Write the parts of the example scene that are too long to type: shapes.usda and textures/.

usage: python3 generate.py
"""

import random
import struct
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from math import atan2, cos, exp, hypot, pi, sin
from pathlib import Path

HERE = Path(__file__).parent
Vector = tuple[float, ...]


def steps(count: int, first: float = 0, last: float = 1) -> list[float]:
    return [first + (last - first) * i / count for i in range(count + 1)]


def mix(a: Vector, b: Vector, share: float) -> Vector:
    share = min(max(share, 0), 1)
    return tuple(x + (y - x) * share for x, y in zip(a, b, strict=True))


def text(values: Iterable[float | Vector]) -> str:
    def one(value: float | Vector) -> str:
        return f"({', '.join(map(one, value))})" if isinstance(value, tuple) else f"{round(value, 3) + 0:g}"

    return f"[{', '.join(map(one, values))}]".replace("-0,", "0,").replace("-0)", "0)")


@dataclass
class Mesh:
    points: list[Vector] = field(default_factory=list)
    faces: list[list[int]] = field(default_factory=list)
    subsets: dict[str, list[int]] = field(default_factory=dict)
    st: Callable[[Vector], Vector] | None = None

    def face(self, corners: list[int], subset: str) -> None:
        if subset:
            self.subsets.setdefault(subset, []).append(len(self.faces))
        self.faces.append(corners)

    def polygon(self, points: Sequence[Vector], subset: str = "") -> "Mesh":
        self.face([len(self.points) + i for i in range(len(points))], subset)
        self.points += points
        return self

    def grid(self, rows: Sequence[Sequence[Vector]], closed: bool = False, bands: Sequence[str] = ()) -> "Mesh":
        """Quads that face a viewer who sees each row run left to right, and the first at the bottom."""
        width, first = len(rows[0]), len(self.points)
        self.points += [point for row in rows for point in row]
        for band in range(len(rows) - 1):
            for i in range(width if closed else width - 1):
                a, b = (first + band * width + k for k in (i, (i + 1) % width))
                self.face([a, b, b + width, a + width], bands[band] if band < len(bands) else "")
        return self

    def lathe(self, profile: Sequence[Vector], sides: int, bands: Sequence[str] = ()) -> "Mesh":
        """Turns (radius, height) pairs about Y."""
        turn = steps(sides, 0, 2 * pi)[:-1]
        return self.grid([[(r * sin(a), y, r * cos(a)) for a in turn] for r, y in profile], True, bands)

    def board(self, outline: Sequence[Vector], thickness: float, edge: str = "") -> "Mesh":
        """A flat cut from a board: the counter-clockwise outline faces +Z."""
        front, back = ([(x, y, z) for x, y in outline] for z in (0, -thickness))
        return self.polygon(front).polygon(back[::-1]).grid([back, front], True, [edge])

    def tube(self, path: Sequence[Vector], radius: float, subset: str = "", flat: bool = False) -> "Mesh":
        """Along a path that stands in an XY plane or, if `flat`, lies in an XZ plane."""
        rings = []
        for i, (x, y, z) in enumerate(path):
            before, after = path[max(i - 1, 0)], path[min(i + 1, len(path) - 1)]
            heading = atan2(before[2] - after[2] if flat else after[1] - before[1], after[0] - before[0])
            ring = [(radius * cos(a), radius * sin(a)) for a in steps(5, 0, 2 * pi)[:-1]]
            offsets = [(-u * sin(heading), u * cos(heading), v) for u, v in ring]
            rings.append([(x + u, y + w, z - v) if flat else (x + u, y + v, z + w) for u, v, w in offsets])
        return self.grid(rings, True, [subset] * len(path))

    def usda(self, name: str) -> str:
        lines = [
            f"int[] faceVertexCounts = {text(map(len, self.faces))}",
            f"int[] faceVertexIndices = {text(i for face in self.faces for i in face)}",
            f"point3f[] points = {text(self.points)}",
        ]
        if self.st:
            lines.append(f'texCoord2f[] primvars:st = {text(map(self.st, self.points))} (interpolation = "vertex")')
        if self.subsets:
            lines.append('uniform token subsetFamily:materialBind:familyType = "nonOverlapping"')
        for subset, faces in self.subsets.items():
            lines += [f'def GeomSubset "{subset}"', "{", '    uniform token familyName = "materialBind"']
            lines += [f"    int[] indices = {text(faces)}", "}"]
        return prim("Mesh", name, lines)


def prim(kind: str, name: str, lines: list[str]) -> str:
    return f'\ndef {kind} "{name}"\n{{\n' + "".join(f"    {line}\n" for line in lines) + "}\n"


def scatter(name: str, positions: Sequence[Vector], sizes: Sequence[float] = ()) -> str:
    lines = [f"point3f[] positions = {text(positions)}", f"int[] protoIndices = {text([0] * len(positions))}"]
    return prim("PointInstancer", name, lines + [f"float3[] scales = {text((s, s, s) for s in sizes)}"] * bool(sizes))


def apron(x: float) -> float:
    """How far the stage reaches towards the audience."""
    return 0.75 + 1.05 * cos(x / 3.2 * pi / 2)


def arch(count: int, grow: float) -> list[Vector]:
    return [(-(2.25 + grow) * cos(a), 2.35 + (0.85 + grow) * sin(a)) for a in steps(count, 0, pi)]


def crest() -> list[Vector]:
    return [(x, 3.5 + 0.62 * exp(-((x / 1.35) ** 2)) + 0.1 * (x / 3) ** 4) for x in steps(28, -3, 3)]


def floor() -> Mesh:
    front = [(x, apron(x)) for x in steps(20, -3.2, 3.2)]
    corners = [front[-1], (3.2, -2.1), (-3.2, -2.1), front[0]]
    mesh = Mesh(st=lambda p: (p[0] / 2.4, p[2] / 2.4))
    mesh.polygon([(x, 0, z) for x, z in front + corners[1:3]], "Boards")
    for wall in [front, *pairwise(corners)]:
        mesh.grid([[(x, y, z) for x, z in wall] for y in (-0.5, 0)])
        for y in (-0.02, -0.46):
            mesh.tube([(x, y, z) for x, z in wall], 0.045, "Trim", flat=True)
    return mesh


def proscenium() -> Mesh:
    opening = [(-2.25, 0.0), *arch(24, 0), (2.25, 0.0)]
    mesh = Mesh().board([(-3, 0), *opening, (3, 0), *crest()[::-1]], 0.16)
    return mesh.tube([(x, y, 0) for x, y in opening], 0.06, "Trim").tube([(x, y, 0) for x, y in crest()], 0.07, "Trim")


def curtain() -> Mesh:
    """The left one, gathered by a cord 1 m above the floor."""

    def row(y: float) -> list[Vector]:
        width = 0.3 + (1.1 * sin((y - 1) / 2.3 * pi / 2) ** 0.8 if y > 1 else 0.26 * (1 - y) ** 0.6)
        return [(u * width, y, (0.03 + 0.07 * width) * sin(u * 10 * pi + 0.5 * y)) for u in steps(36)]

    heights = (0, 0.09, 0.4, 0.75, 0.93, 1, 1.07, 1.2, 1.4, 1.7, 2.1, 2.6, 3.3)
    return Mesh().grid([row(y) for y in heights], bands=["Hem"])


def swag() -> Mesh:
    def point(u: float, v: float) -> Vector:
        sag = cos(u * pi)
        return (u * 1.05, -v * (0.3 + 0.36 * sag), sag * (0.1 * sin(v * pi) + 0.035 * cos(v * 7 * pi)))

    return Mesh().grid([[point(u, v) for u in steps(10, -0.5, 0.5)] for v in steps(14, 1, 0)], bands=["Hem"])


def column() -> Mesh:
    foot = [(0.25, 0.3), (0.25, 0.37), (0.19, 0.41), (0.21, 0.46), (0.16, 0.51)]
    head = [(0.13, 2.72), (0.18, 2.76), (0.14, 2.82), (0.19, 2.95), (0.26, 3.02)]
    flutes = [(a, 1 + 0.08 * cos(12 * a)) for a in steps(48, 0, 2 * pi)[:-1]]
    shaft = [(0.16, 0.48), (0.16, 1.3), (0.125, 2.75)]
    rows = [[(r * k * sin(a), y, r * k * cos(a)) for a, k in flutes] for r, y in shaft]
    return Mesh().grid(rows, True).lathe(foot, 14, ["Trim"] * 4).lathe(head, 14, ["Trim"] * 4)


def lantern() -> Mesh:
    globe = [(0.23 * sin(a), -0.19 * cos(a)) for a in steps(8, 0.36, pi - 0.36)]
    profile = [(0.0, -0.21), (0.08, -0.21), *globe, (0.08, 0.21), (0.0, 0.22)]
    mesh = Mesh().lathe(profile, 16, ["Frame"] * 2 + [""] * 8 + ["Frame"] * 2)
    for r, y in globe[2:-2]:
        mesh.tube([(r * sin(a), y, r * cos(a)) for a in steps(16, 0, 2 * pi)], 0.005, "Frame", flat=True)
    return mesh


def bracket() -> Mesh:
    scroll = [(0.62 + (0.17 - 0.018 * a) * sin(a), 0.17 - (0.17 - 0.018 * a) * cos(a), 0) for a in steps(16, 0, 7)]
    return Mesh().tube([(0, -0.3, 0), (0.12, -0.13, 0), (0.34, -0.03, 0), *scroll], 0.022)


def wave() -> Mesh:
    """Crests that lean to the right, the loops of a trochoid pulled open."""
    top = [(t * 0.1 - 0.085 * sin(t) + 0.06 * cos(t), 0.1 * cos(t)) for t in steps(80, 8 * pi, -8 * pi)]
    return Mesh().board([(top[-1][0], -1.2), (top[0][0], -1.2), *top], 0.05, "Foam")


def cloud() -> Mesh:
    puffs = [(0.42, 0.1, 0.17, -1.2, 1.7), (0.14, 0.22, 0.25, 0.3, 2.7), (-0.2, 0.18, 0.18, 1, 2.8)]
    puffs.append((-0.44, 0.07, 0.135, 1.3, 4.4))
    return Mesh().board([(x + r * cos(a), y + r * sin(a)) for x, y, r, *arc in puffs for a in steps(7, *arc)], 0.04)


def moon() -> Mesh:
    outer = [(cos(a), sin(a)) for a in steps(20, pi / 3, 5 * pi / 3)]
    inner = [(0.5 + 0.866 * cos(a), 0.866 * sin(a)) for a in steps(14, 1.5 * pi, 0.5 * pi)]
    return Mesh().board(outer + inner[1:-1], 0.1)


def star() -> Mesh:
    rim = [((1 - i % 2 * 0.56) * -sin(a), (1 - i % 2 * 0.56) * cos(a), 0) for i, a in enumerate(steps(10, 0, 2 * pi))]
    mesh = Mesh()
    for a, b in pairwise(rim):
        mesh.polygon([a, b, (0, 0, 0.3)])
    return mesh


def hull() -> Mesh:
    def section(drop: float) -> list[Vector]:
        ring = [(cos(a), -sin(a)) for a in steps(16, 0, 2 * pi)[:-1]]
        shrink = cos(drop * 1.2)
        return [
            (x * (0.3 + 0.28 * shrink), 0.12 * x**4 - 0.28 * drop, z * abs(z) ** 0.3 * 0.17 * shrink) for x, z in ring
        ]

    return Mesh().grid([section(d) for d in (1, 0.7, 0.4, 0.15, 0)], True, ["", "", "", "Rail"])


def sail() -> Mesh:
    def point(u: float, v: float) -> Vector:
        return (u * 0.5 * (1 - v**1.5 * 0.98), v * 0.85, 0.1 * sin(u * pi) * (1 - v))

    return Mesh().grid([[point(u, v) for u in steps(4)] for v in steps(6)], bands=["", "Stripe"])


def lighthouse() -> Mesh:
    tower = [(0.25 - 0.1 * v, 1.15 * v) for v in steps(5)]
    mesh = Mesh().lathe(tower, 14, ["Stripes", "", "Stripes", "", "Stripes"])
    mesh.lathe([(0.15, 1.13), (0.23, 1.18), (0.23, 1.22), (0, 1.22)], 14)
    mesh.lathe([(0.115, 1.2), (0.115, 1.42)], 14, ["Lamp"])
    return mesh.lathe([(0.19, 1.4), (0.07, 1.52), (0, 1.66)], 14, ["Stripes"] * 2)


def stars() -> str:
    luck = random.Random(4)
    places = [
        (x + luck.uniform(-0.2, 0.2), y + luck.uniform(-0.16, 0.16), 0)
        for x in steps(8, -2.3, 2.3)
        for y in steps(3, 1.75, 3.1)
    ]
    return scatter("Stars", places, [0.025 + 0.05 * luck.random() ** 2 for _ in places])


def write_shapes() -> None:
    makers = (
        floor,
        proscenium,
        curtain,
        swag,
        column,
        lantern,
        bracket,
        wave,
        cloud,
        moon,
        star,
        hull,
        sail,
        lighthouse,
    )
    prims = [make().usda(make.__name__.capitalize()) for make in makers]
    prims.append(scatter("Marquee", [(x, y, 0.02) for x, y in arch(24, 0.19)[2:-2]]))
    prims.append(scatter("Footlights", [(x, 0, apron(x) - 0.2) for x in steps(11, -2.6, 2.6) if abs(x) > 0.6]))
    header = '#usda 1.0\n(\n    doc = "Written by generate.py."\n    metersPerUnit = 1\n    upAxis = "Y"\n)\n'
    (HERE / "shapes.usda").write_text(header + "".join(prims) + stars())


def write_png(name: str, size: int, texel: Callable[[float, float], Vector]) -> None:
    """`texel` gives grey or RGB, from 0 to 1, at an st coordinate."""
    centres = [(i + 0.5) / size for i in range(size)]
    rows = [[round(min(max(c, 0), 1) * 255) for s in centres for c in texel(s, t)] for t in reversed(centres)]
    # Filter 2 stores each row's difference from the one above.
    pairs = pairwise([[0] * len(rows[0]), *rows])
    pixels = b"".join(bytes([2, *((b - a) % 256 for a, b in zip(*pair, strict=True))]) for pair in pairs)
    header = struct.pack(">IIBBBBB", size, size, 8, 0 if len(rows[0]) == size else 2, 0, 0, 0)
    chunks = (b"IHDR" + header, b"IDAT" + zlib.compress(pixels, 9), b"IEND")
    body = b"".join(struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
    (HERE / "textures" / f"{name}.png").write_bytes(b"\x89PNG\r\n\x1a\n" + body)


def plank(s: float, t: float) -> tuple[float, float]:
    """The wood's tone and height, from 0 to 1. Eight planks run along t."""
    index, across = divmod(s % 1 * 8, 1)
    seed = random.Random(index).random()
    along = (t + index * 0.37) % 1
    grain = sin(across * 19 + 2.5 * sin(along * 2 * pi + seed * 9) + seed * 40) * sin(across * 7 + seed * 20)
    height = min(min(across, 1 - across) * 16, min(along, 1 - along) * 128, 1)
    return 0.25 + 0.5 * seed + round(grain * 3) * 0.05, height


def boards_color(s: float, t: float) -> Vector:
    tone, height = plank(s, t)
    return mix((0.16, 0.09, 0.05), mix((0.5, 0.29, 0.14), (0.8, 0.56, 0.31), tone), height)


def boards_normal(s: float, t: float) -> Vector:
    ds, dt = (plank(s - u, t - v)[1] - plank(s + u, t + v)[1] for u, v in ((1 / 256, 0), (0, 1 / 256)))
    return tuple(0.5 + 0.5 * c / hypot(ds, dt, 1.5) for c in (ds, dt, 1.5))


def boards_roughness(s: float, t: float) -> Vector:
    tone, height = plank(s, t)
    return (0.9 - height * (0.35 + 0.3 * tone),)


def sky(*stops: Vector) -> Callable[[float, float], Vector]:
    """Colours that spread from a point behind the waves."""

    def texel(s: float, t: float) -> Vector:
        reach = min(hypot((s - 0.55) * 0.6, t - 0.2) / 0.75, 0.999) * (len(stops) - 1)
        return mix(stops[int(reach)], stops[int(reach) + 1], reach % 1)

    return texel


if __name__ == "__main__":
    write_shapes()
    write_png("boards_color", 256, boards_color)
    write_png("boards_normal", 256, boards_normal)
    write_png("boards_roughness", 256, boards_roughness)
    write_png(
        "dusk", 96, sky((1, 0.9, 0.6), (1, 0.7, 0.42), (0.85, 0.42, 0.45), (0.38, 0.25, 0.52), (0.13, 0.14, 0.36))
    )
    write_png("night", 96, sky((0.35, 0.6, 0.75), (0.14, 0.3, 0.55), (0.06, 0.12, 0.34), (0.03, 0.04, 0.16)))
