"""Hold description.json against what OpenUSD's schemas say of a stage."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from pxr import Gf, Sdf, Usd, UsdGeom, UsdLux, UsdPhysics, UsdShade

from protocol import require

Item = dict[str, Any]

LIGHT_INPUTS = (
    "color intensity exposure diffuse specular normalize enableColorTemperature colorTemperature angle radius width "
    "height length texture:file texture:format shaping:cone:angle shaping:cone:softness shaping:focus "
    "shaping:focusTint shaping:ies:file shaping:ies:angleScale shaping:ies:normalize shadow:enable shadow:color"
)
CAMERA = (
    "projection focalLength horizontalAperture verticalAperture horizontalApertureOffset verticalApertureOffset "
    "clippingRange fStop focusDistance exposure"
)


def _plain(value: object) -> object:
    if isinstance(value, Sdf.AssetPath):
        return value.path or None
    if isinstance(value, Gf.Quatf | Gf.Quatd):
        return [*value.imaginary, value.real]
    if isinstance(value, str):
        return value or None
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return [_plain(part) for part in value] if isinstance(value, Gf.Vec2f | Gf.Vec3f | Gf.Vec3d) else value


def _same(want: object, got: object) -> bool:
    if isinstance(want, dict):
        return isinstance(got, dict) and all(key in got and _same(value, got[key]) for key, value in want.items())
    if isinstance(want, list):
        return isinstance(got, list) and len(want) == len(got) and all(map(_same, want, got))
    if isinstance(want, float) and isinstance(got, int | float):
        return math.isclose(want, got, rel_tol=1e-5, abs_tol=1e-5)
    return bool(want == got)


def _body_above(stage: Usd.Stage, path: str | None) -> str | None:
    prim = stage.GetPrimAtPath(path) if path else None
    while prim and not prim.IsPseudoRoot():
        if prim.HasAPI(UsdPhysics.RigidBodyAPI):
            return str(prim.GetPath())
        prim = prim.GetParent()
    return None


class Describer:
    def __init__(self, stage: Usd.Stage, time: Usd.TimeCode) -> None:
        self.stage, self.time = stage, time
        self.prims = []
        walk = iter(Usd.PrimRange.Stage(stage, Usd.TraverseInstanceProxies()))
        for prim in walk:
            self.prims.append(prim)
            if prim.IsA(UsdGeom.PointInstancer):
                walk.PruneChildren()

    def values(self, prim: Usd.Prim, names: list[str]) -> Item:
        item: Item = {}
        for name in names:
            first, *rest = name.split("physics:")[-1].removeprefix("inputs:").split(":")
            key = first + "".join(part[0].upper() + part[1:] for part in rest)
            if relationship := prim.GetRelationship(name):
                targets = [str(target) for target in relationship.GetForwardedTargets()]
                item[key] = targets if key.startswith("filtered") else next(iter(targets), None)
            elif attribute := prim.GetAttribute(name):
                sources = UsdShade.Input(attribute).GetValueProducingAttributes() if "inputs:" in name else []
                if (value := (sources[0] if sources else attribute).Get(self.time)) is not None:
                    item[key] = _plain(value)
        return item

    def schema(self, prim: Usd.Prim, *schemas: str) -> Item:
        registry = Usd.SchemaRegistry()
        found = [registry.FindAppliedAPIPrimDefinition(s) or registry.FindConcretePrimDefinition(s) for s in schemas]
        return self.values(prim, [n for d in found for n in d.GetPropertyNames() if n.startswith("physics:")])

    def place(self, prim: Usd.Prim) -> Item:
        if not prim.IsA(UsdGeom.Xformable):
            return {}
        world = UsdGeom.Xformable(prim).ComputeLocalToWorldTransform(self.time)
        visible = UsdGeom.Imageable(prim).ComputeVisibility(self.time) != "invisible"
        return {"type": prim.GetTypeName(), "visible": visible, "world": np.array(world).ravel().tolist()}

    def variants(self, prim: Usd.Prim) -> Item:
        sets = [prim.GetVariantSet(name) for name in prim.GetVariantSets().GetNames()]
        return {
            "sets": [
                {
                    "name": s.GetName(),
                    "selection": s.GetVariantSelection() or None,
                    "choices": sorted(s.GetVariantNames()),
                }
                for s in sets
            ]
        }

    def collider(self, prim: Usd.Prim) -> Item:
        material = UsdShade.MaterialBindingAPI(prim).ComputeBoundMaterial("physics")[0].GetPrim()
        physical = material and material.HasAPI(UsdPhysics.MaterialAPI)
        links = {
            "body": _body_above(self.stage, prim.GetPath()),
            "material": str(material.GetPath()) if physical else None,
        }
        sizes = self.values(prim, ["size", "radius", "height", "axis"]) if prim.GetTypeName() != "Mesh" else {}
        return self.place(prim) | self.schema(prim, "PhysicsCollisionAPI", "PhysicsMeshCollisionAPI") | links | sizes

    def by_axis(self, prim: Usd.Prim, api: type[UsdPhysics.LimitAPI | UsdPhysics.DriveAPI]) -> list[Item]:
        names = [s.split(":", 1)[1] for s in prim.GetAppliedSchemas() if s.startswith(f"Physics{api.__name__}:")]
        return [{"axis": name} | self.values(prim, api.GetSchemaAttributeNames(False, name)) for name in names]

    def joint(self, prim: Usd.Prim) -> Item:
        item = self.schema(prim, prim.GetTypeName() if prim.IsA(UsdPhysics.Joint) else "PhysicsJoint")
        item["bodies"] = [_body_above(self.stage, item.get(end)) for end in ("body0", "body1")]
        return item | {
            "limits": self.by_axis(prim, UsdPhysics.LimitAPI),
            "drives": self.by_axis(prim, UsdPhysics.DriveAPI),
        }

    def group(self, prim: Usd.Prim) -> Item:
        query = UsdPhysics.CollisionGroup(prim).GetCollidersCollectionAPI().ComputeMembershipQuery()
        colliders = [p.GetPath() for p in self.prims if p.HasAPI(UsdPhysics.CollisionAPI)]
        members = [str(path) for path in colliders if query.IsPathIncluded(path)]
        return self.schema(prim, "PhysicsCollisionGroup") | {"colliders": members}

    def kinds(self) -> dict[str, tuple[Callable[[Usd.Prim], bool], Callable[[Usd.Prim], Item]]]:
        """For each list, which prims are in it and what is known of one."""

        def applied(name: str) -> tuple[Callable[[Usd.Prim], bool], Callable[[Usd.Prim], Item]]:
            return lambda p: p.HasAPI(name), lambda p: self.schema(p, name)

        return {
            "cameras": (lambda p: p.IsA(UsdGeom.Camera), lambda p: self.place(p) | self.values(p, CAMERA.split())),
            "lights": (
                lambda p: p.HasAPI(UsdLux.LightAPI),
                lambda p: self.place(p) | self.values(p, [f"inputs:{name}" for name in LIGHT_INPUTS.split()]),
            ),
            "variants": (lambda p: bool(p.GetVariantSets().GetNames()) and not p.IsInstanceProxy(), self.variants),
            "scenes": (lambda p: p.IsA(UsdPhysics.Scene), lambda p: self.schema(p, "PhysicsScene")),
            "bodies": (
                applied("PhysicsRigidBodyAPI")[0],
                lambda p: self.place(p) | self.schema(p, "PhysicsRigidBodyAPI"),
            ),
            "masses": applied("PhysicsMassAPI"),
            "colliders": (applied("PhysicsCollisionAPI")[0], self.collider),
            "materials": applied("PhysicsMaterialAPI"),
            "joints": (lambda p: p.IsA(UsdPhysics.Joint) or p.GetTypeName() == "PhysxPhysicsGearJoint", self.joint),
            "collisionGroups": (lambda p: p.IsA(UsdPhysics.CollisionGroup), self.group),
            "filteredPairs": applied("PhysicsFilteredPairsAPI"),
            "articulations": applied("PhysicsArticulationRootAPI"),
        }


def compare_description(stage: Usd.Stage, time: Usd.TimeCode, description: Item) -> None:
    describer = Describer(stage, time)
    for name, (belongs, describe) in describer.kinds().items():
        items = (description | description["physics"])[name]
        prims = [prim for prim in describer.prims if belongs(prim)]
        want, got = [str(prim.GetPath()) for prim in prims], [item["path"] for item in items]
        require(want == got, f"the {name} differ or are out of order: {sorted(set(want) ^ set(got))[:2]}")
        for prim, item in zip(prims, items, strict=True):
            for key, value in describe(prim).items():
                require(_same({key: value}, item), f"{prim.GetPath()}: {key} is {item.get(key, 'absent')}, not {value}")
    nodes = [str(prim.GetPath()) for prim in describer.prims if prim.IsA(UsdGeom.Xformable)]
    listed = [path for path in description["nodePaths"] if path]
    if any(prim.IsA(UsdGeom.PointInstancer) for prim in describer.prims):  # those that move add their prototypes
        rest = iter(listed)
        listed = [path for path in nodes if path in rest]
    require(nodes == listed, "the nodes' paths differ")
