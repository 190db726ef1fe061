"""Read a .glb file by the glTF specification, and give what it draws. It must have been made with --node-paths."""

import json
import struct
from pathlib import Path
from typing import Any

import numpy as np

from protocol import Array, Draw

WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
TYPES = {5123: "<u2", 5125: "<u4", 5126: "<f4"}


def _matrices(translations: Array, rotations: Array, scales: Array) -> Array:
    """For row vectors."""
    x, y, z, w = (rotations / np.linalg.norm(rotations, axis=1, keepdims=True)).T
    turns = [
        [1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)],
        [2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)],
        [2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)],
    ]
    matrices = np.tile(np.eye(4), (len(x), 1, 1))
    matrices[:, :3, :3] = np.array(turns).transpose(2, 0, 1) * scales[:, :, None]
    matrices[:, 3, :3] = translations
    return matrices


def _slerp(a: Array, b: Array, t: float) -> Array:
    b = b if a @ b >= 0 else -b
    angle = np.arccos(np.minimum(a @ b, 1))
    return a * np.sin((1 - t) * angle) + b * np.sin(t * angle) if angle > 1e-6 else a


class Gltf:
    def __init__(self, file: Path) -> None:
        data = file.read_bytes()
        (size,) = struct.unpack_from("<I", data, 12)
        self.json = json.loads(data[20 : 20 + size])
        self.buffer = data[28 + size :]
        self.arrays: dict[int, Array] = {}

    def view(self, index: int, component: int) -> Array:
        view = self.json["bufferViews"][index]
        return np.frombuffer(self.buffer[view["byteOffset"] :][: view["byteLength"]], TYPES[component])

    def array(self, index: int) -> Array:
        if index not in self.arrays:
            accessor = self.json["accessors"][index]
            component, width = accessor["componentType"], WIDTHS[accessor["type"]]
            values = np.zeros((accessor["count"], width), float if component == 5126 else int)
            if "bufferView" in accessor:
                values[:] = self.view(accessor["bufferView"], component).reshape(-1, width)
            if sparse := accessor.get("sparse"):
                where = self.view(sparse["indices"]["bufferView"], sparse["indices"]["componentType"])
                values[where] = self.view(sparse["values"]["bufferView"], component).reshape(-1, width)
            self.arrays[index] = values
        return self.arrays[index]

    def sample(self, sampler: dict[str, Any], path: str, seconds: float) -> Array:
        times = self.array(sampler["input"])[:, 0]
        values = self.array(sampler["output"]).reshape(len(times), -1)
        key = max(int(np.searchsorted(times, np.float32(seconds), "right")) - 1, 0)
        if key == len(times) - 1 or seconds <= times[key] or sampler.get("interpolation") == "STEP":
            return values[key]
        t = (seconds - times[key]) / (times[key + 1] - times[key])
        a, b = values[key], values[key + 1]
        return _slerp(a, b, t) if path == "rotation" else a + (b - a) * t

    def nodes_at(self, seconds: float | None) -> list[dict[str, Any]]:
        nodes = [dict(node) for node in self.json.get("nodes", [])]
        for animation in self.json.get("animations", []):
            for channel in animation["channels"] if seconds is not None else []:
                node, path = channel["target"]["node"], channel["target"]["path"]
                nodes[node][path] = self.sample(animation["samplers"][channel["sampler"]], path, seconds or 0)
        return nodes

    def worlds(self, nodes: list[dict[str, Any]], root: Array) -> Array:
        defaults = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}
        worlds = _matrices(*(np.array([n.get(key, value) for n in nodes], float) for key, value in defaults.items()))
        waiting = [(node, root) for node in self.json["scenes"][0]["nodes"]]
        while waiting:
            node, above = waiting.pop()
            worlds[node] = worlds[node] @ above
            for child in nodes[node].get("children", []):
                nodes[child].setdefault("extras", nodes[node].get("extras"))
            waiting += [(child, worlds[node]) for child in nodes[node].get("children", [])]
        return worlds

    def skinned(self, points: Array, attributes: dict[str, int], skin: dict[str, Any], worlds: Array) -> Array:
        joints = self.array(skin["inverseBindMatrices"]).reshape(-1, 4, 4) @ worlds[skin["joints"]]
        blend = np.zeros((len(points), 4, 4))
        for n in range(2 if "JOINTS_1" in attributes else 1):
            which, weights = self.array(attributes[f"JOINTS_{n}"]), self.array(attributes[f"WEIGHTS_{n}"])
            blend += np.einsum("vk,vkij->vij", weights, joints[which])
        return np.einsum("vi,vij->vj", points, blend[:, :3, :3]) + blend[:, 3, :3]

    def draw(self, node: dict[str, Any], primitive: dict[str, Any], places: Array, worlds: Array) -> Draw:
        attributes = primitive["attributes"]
        points = self.array(attributes["POSITION"])
        weights = node.get("weights", self.json["meshes"][node["mesh"]].get("weights", []))
        for weight, target in zip(weights, primitive.get("targets", []), strict=True):
            points = points + weight * self.array(target["POSITION"]) if weight else points
        if "skin" in node:
            points = self.skinned(points, attributes, self.json["skins"][node["skin"]], worlds)
            places = np.eye(4)[None] * bool(np.ptp(points, axis=0).any())
        indices = self.array(primitive["indices"])[:, 0]
        both_sides = self.json["materials"][primitive["material"]].get("doubleSided", False)
        return Draw(
            node["extras"]["primPath"], points, np.full(len(indices) // 3, 3), indices, places, False, both_sides
        )

    def draws(self, root: Array, seconds: float | None = None) -> list[Draw]:
        """Shapes only. `root` follows every transform."""
        nodes = self.nodes_at(seconds)
        worlds = self.worlds(nodes, root) if nodes else np.zeros(0)
        alike: dict[tuple[int, int], list[int]] = {}
        for i, node in enumerate(nodes):
            if "mesh" in node and worlds[i, :3, :3].any():
                alike.setdefault((node["mesh"], i if node.keys() & {"skin", "weights"} else -1), []).append(i)
        draws = []
        for (mesh, _), members in alike.items():
            places = np.concatenate([self.instances(nodes[i]) @ worlds[i] for i in members])
            primitives = self.json["meshes"][mesh]["primitives"]
            draws += [self.draw(nodes[members[0]], primitive, places, worlds) for primitive in primitives]
        return draws

    def instances(self, node: dict[str, Any]) -> Array:
        if instancing := node.get("extensions", {}).get("EXT_mesh_gpu_instancing"):
            return _matrices(
                *(self.array(instancing["attributes"][key]) for key in ("TRANSLATION", "ROTATION", "SCALE"))
            )
        return np.eye(4)[None]
