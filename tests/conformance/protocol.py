"""Strict reader of command protocol v5, and a poser that evaluates a scene at a time."""

import struct
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
Record = dict[str, Any]
Tracks = dict[int, Array]  # a value for each animated property
Pose = dict[tuple[int, int], Tracks]  # by target kind and id

NONE = 0xFFFFFFFF
SLOTS = ("base", "opacity", "normal", "metallic", "roughness", "occlusion", "emissive")
LAYOUTS = {
    1: ("scene", "Iff", "z_up meters fps"),
    2: ("texture", "12I", "id name name_len mime image image_len uv_set transform wrap_u wrap_v space value_transform"),
    3: (
        "material",
        "5I4f15I",
        "id name name_len base emissive metallic roughness normal_scale cutoff flags "
        + " ".join(f"tex_{s}" for s in SLOTS)
        + " "
        + " ".join(f"chan_{s}" for s in SLOTS),
    ),
    4: ("node", "5I", "id parent name name_len matrix"),
    5: ("skeleton", "5I", "id name name_len count joints"),
    6: (
        "geometry",
        "15I",
        "id vertices index_count flags positions normals tangents uv colors "
        "joints0 weights0 joints1 weights1 indices influences",
    ),
    7: ("mesh", "10I", "id node geometry material name name_len flags skeleton submeshes submesh_count"),
    8: ("instance", "4I", "source node name name_len"),
    9: ("animation", "8I", "kind target property track keys times values stride"),
    10: ("analytic", "8I2fI", "id node type material name name_len flags axis size height tessellation"),
    11: ("thin", "3I", "source transforms count"),
    12: ("morph", "7If", "id mesh name name_len vertices positions normals influence"),
}


class Mismatch(Exception):
    """The product's output is malformed or differs from the reference."""


def require(condition: object, message: str) -> None:
    if not condition:
        raise Mismatch(message)


@dataclass
class Draw:
    """One set of faces in local space, and every world matrix it is drawn with (row vectors)."""

    name: str
    points: Array
    counts: Array
    indices: Array
    worlds: Array
    left_handed: bool = False
    double_sided: bool = False
    corner: dict[str, Array] = field(default_factory=dict)  # property name -> one row for each entry of `indices`
    note: dict[str, bool] = field(default_factory=dict)


def analytic_landmarks(kind: int, axis: int, size: float, height: float) -> Array:
    """Points that pin down a cube (0), sphere (1), cylinder (2) or cone (3)."""
    if kind < 2:
        return np.vstack([np.eye(3), -np.eye(3)]) * (size / 2 if kind == 0 else size)
    along, a, b = np.roll(np.eye(3), -axis, axis=0)
    ring = np.array([a, -a, b, -b]) * size
    top = along[None] * height / 2
    return np.vstack([ring - top, top if kind == 3 else ring + top])


def _trs(translation: Array, quaternion: Array, scale: Array) -> Array:
    x, y, z, w = quaternion / np.linalg.norm(quaternion)
    m = np.eye(4)
    m[:3, :3] = (
        np.array(
            [
                [1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)],
                [2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)],
                [2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)],
            ]
        )
        * np.asarray(scale)[:, None]
    )
    m[3, :3] = translation
    return m


class Scene:
    """The contents of commands.bin and data.bin, checked as the two Babylon clients check them."""

    def __init__(self, folder: Path) -> None:
        commands = (folder / "commands.bin").read_bytes()
        self.data = (folder / "data.bin").read_bytes()
        require(len(commands) >= 16, "truncated header")
        magic, version, _, count, _ = struct.unpack_from("<IHHII", commands)
        require(magic == 0x42445355 and version == 5, "not a version 5 command buffer")
        self.records: dict[str, list[Record]] = {name: [] for name, _, _ in LAYOUTS.values()}
        self.by_id: dict[str, dict[int, Record]] = {name: {} for name in self.records}
        self.by_id["analytic"] = self.by_id["mesh"]
        offset = 16
        for _ in range(count):
            require(offset + 8 <= len(commands), "truncated command")
            opcode, _, length = struct.unpack_from("<HHI", commands, offset)
            require(opcode in LAYOUTS, f"unknown opcode {opcode}")
            name, layout, names = LAYOUTS[opcode]
            require(
                length == struct.calcsize("<" + layout) and offset + 8 + length <= len(commands), f"bad {name} length"
            )
            self._admit(
                name, dict(zip(names.split(), struct.unpack_from("<" + layout, commands, offset + 8), strict=True))
            )
            offset += 8 + length
        require(offset == len(commands), "trailing bytes")
        require(len(self.records["scene"]) == 1, "there must be one scene command")
        classic = {r["source"] for r in self.records["instance"]}
        thin = [r["source"] for r in self.records["thin"]]
        require(len(set(thin)) == len(thin) and not classic & set(thin), "a mesh has repeated or mixed instance kinds")

    def _admit(self, name: str, r: Record) -> None:
        needs = {
            "mesh": [("node", "node"), ("geometry", "geometry")],
            "analytic": [("node", "node"), ("material", "material")],
            "instance": [("source", "mesh"), ("node", "node")],
            "thin": [("source", "mesh")],
            "morph": [("mesh", "mesh")],
        }
        for key, table in needs.get(name, []):
            require(r[key] in self.by_id[table], f"{name} names {table} {r[key]} before its command")
        if name == "material":
            for slot in SLOTS:
                texture, channel = r[f"tex_{slot}"], r[f"chan_{slot}"]
                legal = (NONE,) if texture == NONE else (4,) if slot in ("base", "normal", "emissive") else (0, 1, 2, 3)
                require(texture == NONE or texture in self.by_id["texture"], f"missing {slot} texture")
                require(channel in legal, f"channel {channel} is illegal for the {slot} slot")
            see_through = r["tex_opacity"] != NONE or self.array(r["base"], 4)[3] < 0.999
            require(
                r["flags"] & 4 or r["cutoff"] > 0 or not see_through,
                "a see-through material needs the alpha-blend flag",
            )
        if name == "thin":
            require(
                self.by_id["mesh"][r["source"]].get("axis", 1) == 1, "a thin-instanced analytic shape must use axis Y"
            )
        if name == "texture":
            image = self.data[r["image"] : r["image"] + 4]
            require(
                image.startswith({1: b"\x89PNG", 2: b"\xff\xd8", 3: b"BM", 4: b"RIFF"}.get(r["mime"], b"?")),
                "image type and bytes disagree",
            )
            require(max(r["wrap_u"], r["wrap_v"]) <= 2 and r["uv_set"] == 0, "bad wrap mode or UV set")
            require(r["space"] in (1, 2), "colour space must be resolved to raw or sRGB")
        if name == "analytic":
            require(r["size"] > 0 and (r["type"] < 2 or r["height"] > 0), "analytic shape without size")
            require(not r["flags"] & 2, "an analytic shape must not be left-handed")
        if name == "animation":
            require(r["keys"] and (np.diff(self.array(r["times"], r["keys"])) > 0).all(), "key times must increase")
            require(r["stride"] == {0: 3, 1: 4, 2: 3, 3: 16, 4: 1}.get(r["property"]), "bad animation stride")
        if "id" in r:
            require(r["id"] not in self.by_id[name], f"duplicate {name} id {r['id']}")
            self.by_id[name][r["id"]] = r
        self.records[name].append(r)

    def array(self, offset: int, count: int, width: int = 0, dtype: str = "<f4") -> Array:
        size = np.dtype(dtype).itemsize
        total = count * max(width, 1)
        require(
            offset % size == 0 and offset + total * size <= len(self.data), "data span is misaligned or out of range"
        )
        values = np.frombuffer(self.data, dtype, total, offset)
        if dtype == "<f4":
            require(np.isfinite(values).all(), "non-finite number in the data buffer")
            values = values.astype(float)
        return values.reshape(-1, width) if width else values

    def name(self, r: Record) -> str:
        return self.data[r["name"] : r["name"] + r["name_len"]].decode()

    def _sample(self, time: float | None, hold_matrices: bool) -> Pose:
        pose: Pose = {}
        if time is None:
            return pose
        for r in self.records["animation"]:
            times, values = self.array(r["times"], r["keys"]), self.array(r["values"], r["keys"], r["stride"])
            hi = min(int(np.searchsorted(times, time)), len(times) - 1)
            lo = max(hi - 1, 0)
            t = np.clip((time - times[lo]) / (times[hi] - times[lo]), 0, 1) if hi > lo else 0
            if r["property"] == 3 and hold_matrices:
                t = float(t == 1)
            flip = -1 if r["property"] == 1 and values[lo] @ values[hi] < 0 else 1
            pose.setdefault((r["kind"], r["target"]), {})[r["property"]] = values[lo] * (1 - t) + flip * values[hi] * t
        return pose

    def _local(self, offset: int, tracks: Tracks) -> Array:
        if 3 in tracks:
            require(len(tracks) == 1, "matrix and TRS tracks on one target")
            return tracks[3].reshape(4, 4)
        if tracks:
            require(
                len(tracks) == 3,
                "animate a target with a matrix track, or with all three of position, rotation and scale",
            )
            return _trs(tracks[0], tracks[1], tracks[2])
        return self.array(offset, 4, 4)

    def _skin_matrices(self, skeleton: Record, pose: Pose) -> Array:
        posed: list[Array] = []
        bound: list[Array] = []
        for i, (parent, bone, _, _, rest, bind) in enumerate(
            self.array(skeleton["joints"], skeleton["count"], 6, "<u4").tolist()
        ):
            require(parent == NONE or parent < i, "a joint precedes its parent")
            posed.append(self._local(rest, pose.get((1, bone), {})) @ (np.eye(4) if parent == NONE else posed[parent]))
            bound.append(self.array(bind, 4, 4) @ (np.eye(4) if parent == NONE else bound[parent]))
        return np.linalg.pinv(np.array(bound)) @ np.array(posed)

    def _points(self, mesh: Record, g: Record, pose: Pose) -> Array:
        n = g["vertices"]
        points = base = self.array(g["positions"], n, 3)
        for r in self.records["morph"]:
            if r["mesh"] == mesh["id"]:
                require(r["vertices"] == n, "morph target has another vertex count")
                weight = pose.get((2, r["id"]), {}).get(4, [r["influence"]])[0]
                points = points + (self.array(r["positions"], n, 3) - base) * weight
        if mesh["skeleton"] == NONE or not g["flags"] & 16:
            return points
        require(mesh["skeleton"] in self.by_id["skeleton"], "missing skeleton")
        skin = self._skin_matrices(self.by_id["skeleton"][mesh["skeleton"]], pose)
        sets = "01" if g["flags"] & 32 else "0"
        joints = np.hstack([self.array(g["joints" + s], n, 4, "<u2") for s in sets])
        weights = np.hstack([self.array(g["weights" + s], n, 4) for s in sets])
        require(joints.max() < len(skin), "joint index out of range")
        return np.einsum("nk,ni,nkij->nj", weights, np.c_[points, np.ones(n)], skin[joints])[:, :3]

    def _surface(self, material_id: int, colors: Array, uv: Array | None) -> dict[str, Array]:
        require(material_id in self.by_id["material"], f"missing material {material_id}")
        m = self.by_id["material"][material_id]
        base, rows = self.array(m["base"], 4), len(colors)
        constants = {
            "base": colors[:, :3] * base[:3],
            "opacity": colors[:, 3:] * base[3],
            "emissive": self.array(m["emissive"], 3),
            "metallic": [m["metallic"]],
            "roughness": [m["roughness"]],
            "cutoff": [m["cutoff"]],
        }
        out = {
            k: np.broadcast_to(v, (rows, np.shape(v)[-1]))
            for k, v in constants.items()
            if m.get(f"tex_{k}", NONE) == NONE
        }
        for slot in SLOTS:
            if m[f"tex_{slot}"] == NONE:
                continue
            t = self.by_id["texture"][m[f"tex_{slot}"]]
            # Size stands in for the image's identity.
            out[f"{slot} image"] = np.broadcast_to([float(t["image_len"]), float(m[f"chan_{slot}"])], (rows, 2))
            if uv is not None:
                sx, sy, tx, ty, angle = self.array(t["transform"], 5)
                u, v = uv[:, 0] * sx, (1 - uv[:, 1]) * sy
                out[f"{slot} uv"] = np.c_[
                    u * np.cos(angle) - v * np.sin(angle) + tx, u * np.sin(angle) + v * np.cos(angle) + ty
                ]
        return out

    def draws(self, time: float | None = None, hold_matrices: bool = False) -> list[Draw]:
        """What a client draws at `time` (None: before playback), in the stage's own units and axes.

        Babylon.js holds a matrix key until the next one; Lite blends them.
        """
        pose, worlds = self._sample(time, hold_matrices), {NONE: np.eye(4)}

        def world(node: int, depth: int = 0) -> Array:
            if node not in worlds:
                require(node in self.by_id["node"] and depth < 900, "missing or cyclic parent")
                r = self.by_id["node"][node]
                if 0 in pose.get((0, node), {}):
                    require(
                        (self.array(r["matrix"], 4, 4) == np.eye(4)).all(),
                        "a node with TRS tracks needs an identity matrix",
                    )
                worlds[node] = self._local(r["matrix"], pose.get((0, node), {})) @ world(r["parent"], depth + 1)
            return worlds[node]

        placed = {i: [world(r["node"])[None]] for i, r in self.by_id["mesh"].items()}
        for r in self.records["instance"]:
            placed[r["source"]].append(world(r["node"])[None])
        mirrored = set()  # clients flip the winding under a mirroring node, but not for a mirroring thin instance
        for r in self.records["thin"]:
            require(r["count"], "an empty thin-instance batch would draw its source")
            batch = self.array(r["transforms"], r["count"], 16).reshape(-1, 4, 4)
            placed[r["source"]] = [batch @ placed[r["source"]][0]]
            signs = np.linalg.det(batch[:, :3, :3])
            require(signs.min() >= 0 or signs.max() <= 0, "one thin-instance batch mixes mirrored and plain matrices")
            if signs.min() < 0:
                mirrored.add(r["source"])
        out = []
        for mesh_id, r in self.by_id["mesh"].items():
            matrices = np.concatenate(placed[mesh_id])
            sides: dict[str, Any] = {
                "left_handed": bool(r["flags"] & 2) != (mesh_id in mirrored),
                "double_sided": bool(r["flags"] & 1),
            }
            if "type" in r:
                marks = analytic_landmarks(r["type"], r["axis"], r["size"], r["height"])
                out.append(
                    Draw(
                        self.name(r),
                        marks,
                        np.zeros(0, int),
                        np.arange(len(marks)),
                        matrices,
                        **sides,
                        corner=self._surface(r["material"], np.ones((len(marks), 4)), None),
                    )
                )
                continue
            g = self.by_id["geometry"][r["geometry"]]
            n, indices = g["vertices"], self.array(g["indices"], g["index_count"], 0, "<u4")
            require(len(indices) and len(indices) % 3 == 0 and indices.max() < n, "empty or out-of-range indices")
            require(g["flags"] & 1, "geometry without normals")
            points, normals = self._points(r, g, pose), self.array(g["normals"], n, 3)
            require(np.allclose(np.linalg.norm(normals, axis=1), 1, atol=0.02), "normals must have unit length")
            uv = self.array(g["uv"], n, 2) if g["flags"] & 4 else None
            colors = self.array(g["colors"], n, 4) if g["flags"] & 8 else np.ones((n, 4))
            for material, start, count, first, span in self.array(
                r["submeshes"], r["submesh_count"], 5, "<u4"
            ).tolist():
                part = indices[start : start + count]
                require(count and len(part) == count and count % 3 == 0, "bad submesh index range")
                require(first <= part.min() and part.max() < first + span <= n, "bad submesh vertex range")
                if r["submesh_count"] == 1 and r["material"] != NONE:
                    material = r["material"]
                corner = self._surface(material, colors[part], None if uv is None else uv[part])
                require("normal uv" not in corner or g["flags"] & 2, "a normal-mapped mesh needs tangents")
                out.append(
                    Draw(
                        self.name(r),
                        points,
                        np.full(count // 3, 3),
                        part,
                        matrices,
                        **sides,
                        corner=corner | {"normal": normals[part]},
                    )
                )
        return out
