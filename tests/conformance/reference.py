"""What OpenUSD says a stage draws at a time: the reference for the `scenes` and `motion` suites."""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from pxr import Ar, Gf, Sdf, Usd, UsdGeom, UsdShade, UsdSkel, Vt

from protocol import Array, Draw, analytic_landmarks

# A value for each corner; None if there is no such primvar, and False if it is malformed.
Rows = Array | Literal[False] | None

ANALYTIC = {"Cube": 0, "Sphere": 1, "Cylinder": 2, "Cone": 3}
# input name, fallback of UsdPreviewSurface
INPUTS: dict[str, tuple[str, Any]] = {
    "base": ("diffuseColor", (0.18, 0.18, 0.18)),
    "opacity": ("opacity", 1),
    "metallic": ("metallic", 0),
    "roughness": ("roughness", 0.5),
    "emissive": ("emissiveColor", (0, 0, 0)),
    "cutoff": ("opacityThreshold", 0),
    "normal": ("normal", None),
    "occlusion": ("occlusion", None),
}


class Unjudged(Exception):
    """The stage has no single right answer that this reference can state."""


def start_time(stage: Usd.Stage) -> Usd.TimeCode:
    return (
        Usd.TimeCode(stage.GetStartTimeCode())
        if stage.HasAuthoredMetadata("startTimeCode")
        else Usd.TimeCode.EarliestTime()
    )


def lacks_materialx(stage: Usd.Stage) -> bool:
    """This build of OpenUSD cannot read .mtlx layers, so it misses materials that scrim should find."""
    return any(".mtlx" in str(error) for error in stage.GetCompositionErrors())


def _source(shader: UsdShade.Shader, name: str, time: Usd.TimeCode) -> tuple[Any, Usd.Attribute | None]:
    """Follow an input to (value, None) or (None, the shader output that feeds it)."""
    port = shader.GetInput(name)
    attrs = port.GetValueProducingAttributes() if port else []
    if attrs and UsdShade.Output.IsOutput(attrs[0]):
        return None, attrs[0]
    return (attrs[0].Get(time) if attrs else None), None


def _shader(output: Usd.Attribute) -> tuple[UsdShade.Shader, str]:
    shader = UsdShade.Shader(output.GetPrim())
    return shader, shader.GetShaderId()


class Reference:
    def __init__(self, stage: Usd.Stage, time: Usd.TimeCode) -> None:
        self.stage, self.time = stage, time
        self.xforms, self.skel = UsdGeom.XformCache(time), UsdSkel.Cache()
        self.blind = lacks_materialx(stage)
        self.draws: list[Draw] = []
        self.loose: list[Draw] = []  # shapes whose tessellation is the product's choice: only their bounds count
        for root in stage.GetPseudoRoot().GetFilteredChildren(Usd.TraverseInstanceProxies()):
            self._visit(root, np.eye(4)[None], 0)

    def _visit(self, prim: Usd.Prim, above: Array, nesting: int) -> None:
        imageable = UsdGeom.Imageable(prim)
        if imageable and imageable.GetVisibilityAttr().Get(self.time) == "invisible":
            return
        if prim.IsA(UsdSkel.Root):
            self.skel.Populate(UsdSkel.Root(prim), Usd.TraverseInstanceProxies())
        local, resets = self.xforms.GetLocalTransformation(prim)
        if resets and nesting:
            raise Unjudged("transform reset inside a prototype")
        worlds = np.array(local)[None] if resets else np.array(local) @ above
        drawn = not imageable or imageable.ComputePurpose() in ("default", "render")
        if prim.IsA(UsdGeom.PointInstancer):
            if drawn:
                self._instancer(UsdGeom.PointInstancer(prim), worlds, nesting)
            return
        if drawn and prim.IsA(UsdGeom.Gprim):
            self._gprim(prim, worlds, nesting)
        for child in prim.GetFilteredChildren(Usd.TraverseInstanceProxies(Usd.PrimIsActive)):
            # Prototypes often sit under an `over` or a `class`, so only the child's own specifier counts.
            if child.GetSpecifier() == Sdf.SpecifierDef:
                self._visit(child, worlds, nesting)

    def _instancer(self, instancer: UsdGeom.PointInstancer, worlds: Array, nesting: int) -> None:
        if nesting > 8:
            raise Unjudged("instancer cycle")
        which = np.array(instancer.GetProtoIndicesAttr().Get(self.time) or [], int)
        matrices = np.array(
            instancer.ComputeInstanceTransformsAtTime(
                self.time, self.time, instancer.ExcludeProtoXform, instancer.IgnoreMask
            )
        )
        if len(matrices) != len(which):
            raise Unjudged("malformed instancer")
        if not len(which):
            return
        mask = np.array(instancer.ComputeMaskAtTime(self.time) or [True] * len(which), bool)
        for i, path in enumerate(instancer.GetPrototypesRel().GetForwardedTargets()):
            prototype, chosen = self.stage.GetPrimAtPath(path), matrices[(which == i) & mask]
            if prototype and prototype.IsActive() and len(chosen):
                self._visit(prototype, (chosen[:, None] @ worlds[None]).reshape(-1, 4, 4), nesting + 1)

    def _gprim(self, prim: Usd.Prim, worlds: Array, nesting: int) -> None:
        def get(name: str) -> float:
            return prim.GetAttribute(name).Get(self.time)

        kind, images = prim.GetTypeName(), self._images(prim)
        if kind == "Mesh" and not any("<UDIM>" in name for name in images):
            return self._mesh(prim, worlds, nesting)
        if UsdSkel.Root.Find(prim) and self.skel.GetSkinningQuery(prim):
            raise Unjudged("a skinned shape that is not a plain mesh")
        if kind in ANALYTIC and not images and not self.blind and self._constant(prim, "displayColor", 1) is not False:
            code = ANALYTIC[kind]
            size, height = get("size" if code == 0 else "radius"), get("height") if code > 1 else 1
            if not (size and height and size > 0 and height > 0):
                raise Unjudged("shape without size")
            marks = analytic_landmarks(code, "XYZ".index(str(get("axis"))) if code > 1 else 1, size, height)
            corner = self._surface(prim, lambda name: self._constant(prim, name, len(marks)), len(marks), nesting)
            return self.draws.append(
                Draw(str(prim.GetPath()), marks, np.zeros(0, int), np.arange(len(marks)), worlds, corner=corner)
            )
        extent = UsdGeom.Boundable.ComputeExtentFromPlugins(UsdGeom.Boundable(prim), self.time)
        if extent and not Gf.Range3f(*extent).IsEmpty():
            must_draw = kind in ("Mesh", "Capsule", "Capsule_1", "Cylinder_1", "Plane", "NurbsPatch", *ANALYTIC)
            self.loose.append(
                Draw(
                    str(prim.GetPath()),
                    np.array(extent, float),
                    np.zeros(0, int),
                    np.arange(2),
                    worlds,
                    note={"must_draw": must_draw},
                )
            )

    def _images(self, prim: Usd.Prim) -> list[str]:
        """Files named under the prim's material. A textured shape becomes a mesh, and UDIM tiles may cut faces."""
        material = UsdShade.MaterialBindingAPI(prim).ComputeBoundMaterial("preview")[0]
        nodes = Usd.PrimRange(material.GetPrim(), Usd.TraverseInstanceProxies()) if material else []
        values = [
            a.Get(self.time)
            for node in nodes
            for a in node.GetAuthoredAttributes()
            if a.GetName().startswith("inputs:")
        ]
        return [value.path for value in values if isinstance(value, Sdf.AssetPath) and value.path]

    def _primvar(self, prim: Usd.Prim, name: str) -> tuple[Array | None, str]:
        primvar = UsdGeom.PrimvarsAPI(prim).FindPrimvarWithInheritance(name)
        values = primvar.ComputeFlattened(self.time) if primvar and primvar.HasAuthoredValue() else None
        if values is None or not primvar.GetTypeName().isArray or not len(values):
            return None, ""
        return np.array(values, float).reshape(len(values), -1), primvar.GetInterpolation()

    def _constant(self, prim: Usd.Prim, name: str, rows: int) -> Rows:
        values, interpolation = self._primvar(prim, name)
        if values is None:
            return None
        return np.broadcast_to(values[0], (rows, values.shape[1])) if interpolation == "constant" else False

    def _mesh(self, prim: Usd.Prim, worlds: Array, nesting: int) -> None:
        mesh, time = UsdGeom.Mesh(prim), self.time
        points = mesh.GetPointsAttr().Get(time)
        counts = np.array(mesh.GetFaceVertexCountsAttr().Get(time) or [], int)
        indices = np.array(mesh.GetFaceVertexIndicesAttr().Get(time) or [], int)
        if not points or not len(counts):
            return
        if (
            counts.min() < 0
            or counts.sum() != len(indices)
            or not len(indices)
            or indices.min() < 0
            or indices.max() >= len(points)
        ):
            raise Unjudged("malformed mesh")
        if mesh.GetVelocitiesAttr().HasAuthoredValue() and mesh.GetPointsAttr().GetNumTimeSamples():
            raise Unjudged("velocity motion")
        points, worlds, deformed = self._deform(prim, points, worlds, nesting)
        face_of = np.repeat(np.arange(len(counts)), counts)
        sizes = {
            "constant": 1,
            "uniform": len(counts),
            "faceVarying": len(indices),
            "vertex": len(points),
            "varying": len(points),
        }
        lookup = {
            "constant": np.zeros(len(indices), int),
            "uniform": face_of,
            "faceVarying": np.arange(len(indices)),
            "vertex": indices,
            "varying": indices,
        }

        def per_corner(values: Array | None, interpolation: str) -> Rows:
            if values is None:
                return None
            return values[lookup[interpolation]] if len(values) == sizes.get(interpolation) else False

        normals = per_corner(*self._primvar(prim, "normals"))
        if normals is None and mesh.GetNormalsAttr().Get(time):
            normals = per_corner(np.array(mesh.GetNormalsAttr().Get(time), float), mesh.GetNormalsInterpolation())
        authored = normals if isinstance(normals, np.ndarray) and normals.shape[1] == 3 else None
        owner = np.zeros(len(counts), int)
        subsets = UsdShade.MaterialBindingAPI(prim).GetMaterialBindSubsets()
        for i, subset in enumerate(subsets):
            faces = np.array(subset.GetIndicesAttr().Get(time) or [], int)
            if len(faces) and (faces.min() < 0 or faces.max() >= len(counts) or owner[faces].any()):
                raise Unjudged("malformed subsets")
            owner[faces] = i + 1
        holes = np.array(mesh.GetHoleIndicesAttr().Get(time) or [], int)
        owner[holes[(holes >= 0) & (holes < len(counts))]] = -1
        owner[counts < 3] = -1
        for i, bound in enumerate([prim] + [s.GetPrim() for s in subsets]):
            keep = (owner == i)[face_of]
            if not keep.any():
                continue

            def primvar(name: str, keep: Array = keep) -> Rows:
                values = per_corner(*self._primvar(prim, name))
                return values[keep] if isinstance(values, np.ndarray) else values

            corner = self._surface(bound, primvar, int(keep.sum()), nesting)
            if (
                authored is not None
                and not deformed
                and mesh.GetSubdivisionSchemeAttr().Get() == "none"
                and (np.linalg.norm(authored, axis=1) > 1e-6).all()
            ):
                corner["normal"] = authored[keep]
            self.draws.append(
                Draw(
                    str(prim.GetPath()),
                    points,
                    counts[owner == i],
                    indices[keep],
                    worlds,
                    mesh.GetOrientationAttr().Get() == "leftHanded",
                    mesh.GetDoubleSidedAttr().Get(),
                    corner,
                    {
                        "deformed": deformed,
                        "either_side": authored is not None and self._opposed(mesh, points, counts, indices, authored),
                    },
                )
            )

    def _opposed(self, mesh: UsdGeom.Mesh, points: Array, counts: Array, indices: Array, normals: Array) -> bool:
        """Most authored normals point against the winding: an exporter's slip, which the product may repair."""
        first = (np.cumsum(counts) - counts)[counts > 2]
        a, b, c = (points[indices[first + k]] for k in range(3))
        sign = -1 if mesh.GetOrientationAttr().Get() == "leftHanded" else 1
        return ((np.cross(b - a, c - a) * normals[first]).sum(axis=1) * sign < 0).mean() > 0.5

    def _deform(self, prim: Usd.Prim, points: Vt.Vec3fArray, worlds: Array, nesting: int) -> tuple[Array, Array, bool]:
        query = self.skel.GetSkinningQuery(prim) if UsdSkel.Root.Find(prim) else None
        skeleton = UsdSkel.BindingAPI(prim).GetInheritedSkeleton() if query else None
        poser = self.skel.GetSkelQuery(skeleton) if skeleton else None
        if not (query and skeleton and poser):
            return np.array(points, float), worlds, False
        points = Vt.Vec3fArray(points)
        if query.HasBlendShapes() and poser.GetAnimQuery():
            animation, shapes = poser.GetAnimQuery(), UsdSkel.BlendShapeQuery(UsdSkel.BindingAPI(prim))
            named = dict(
                zip(animation.GetBlendShapeOrder(), animation.ComputeBlendShapeWeights(self.time) or [], strict=False)
            )
            weights = Vt.FloatArray([named.get(name, 0.0) for name in query.GetBlendShapeOrder()])
            shapes.ComputeDeformedPoints(
                *shapes.ComputeSubShapeWeights(weights),
                shapes.ComputeBlendShapePointIndices(),
                shapes.ComputeSubShapePointOffsets(),
                points,
            )
        if query.HasJointInfluences():
            if nesting or query.GetSkinningMethod() == "dualQuaternion" or query.GetNumInfluencesPerComponent() > 8:
                raise Unjudged("skinning that protocol 5 cannot state exactly")
            _, weights = query.ComputeVaryingJointInfluences(len(points), self.time) or ([], [])
            sums = np.array(weights, float).reshape(len(points), -1).sum(axis=1) if len(weights) else np.zeros(1)
            transforms = poser.ComputeSkinningTransforms(self.time)
            if (
                not np.allclose(sums, 1, atol=1e-3)
                or not transforms
                or not query.ComputeSkinnedPoints(transforms, points, self.time)
            ):
                raise Unjudged("malformed or unnormalised skinning")
            worlds = np.array(self.xforms.GetLocalToWorldTransform(skeleton.GetPrim()))[None]
        return np.array(points, float), worlds, True

    def _surface(self, bound: Usd.Prim, primvar: Callable[[str], Rows], rows: int, nesting: int) -> dict[str, Array]:
        """The per-corner material values that have one right answer."""
        material = UsdShade.MaterialBindingAPI(bound).ComputeBoundMaterial("preview")[0]
        if not material:
            if nesting or self.blind:  # an instancer's own primvars may colour its instances
                return {}
            found = {"base": primvar("displayColor"), "opacity": primvar("displayOpacity")}
            return {
                k: v for k, v in found.items() if isinstance(v, np.ndarray) and v.shape[1] == (3 if k == "base" else 1)
            }
        surface = material.ComputeSurfaceSource()[0]
        if not surface or surface.GetShaderId() != "UsdPreviewSurface":
            return {}
        out: dict[str, Array] = {}
        uv_names = set()
        specular_workflow = _source(surface, "useSpecularWorkflow", self.time)[0]
        for slot, (name, fallback) in INPUTS.items():
            value, output = _source(surface, name, self.time)
            if specular_workflow and slot in ("metallic", "base"):
                continue
            if output is None and fallback is not None:
                value = np.atleast_1d(np.array(fallback if value is None else value, float))
                if len(value) == np.size(fallback) and (slot == "emissive" or ((value >= 0) & (value <= 1)).all()):
                    out[slot] = np.broadcast_to(value, (rows, len(value)))
            elif output is not None and slot != "cutoff":
                uv_names.add(self._texture(slot, output, primvar, rows, out, nesting))
        if len(uv_names - {None}) > 1:  # protocol 5 carries one UV set: the base colour's
            out = {k: v for k, v in out.items() if " " not in k or k.startswith("base ")}
        return out

    def _texture(
        self,
        slot: str,
        output: Usd.Attribute,
        primvar: Callable[[str], Rows],
        rows: int,
        out: dict[str, Array],
        nesting: int,
    ) -> str | None:
        shader, kind = _shader(output)
        if kind == "UsdPrimvarReader_float3" and slot == "base" and not nesting:
            colors = primvar(str(_source(shader, "varname", self.time)[0] or "displayColor"))
            if isinstance(colors, np.ndarray) and colors.shape[1] == 3:
                out["base"] = colors
        file = _source(shader, "file", self.time)[0] if kind == "UsdUVTexture" else None
        path = getattr(file, "resolvedPath", "")
        channel = {"r": 0, "g": 1, "b": 2, "a": 3, "rgb": 4}.get(output.GetBaseName())
        asset = Ar.GetResolver().OpenAsset(Ar.ResolvedPath(path)) if path else None
        if not asset or channel is None or (channel == 4) != (slot in ("base", "normal", "emissive")):
            return None
        if not bytes(asset.GetBuffer()[:4]).startswith((b"\x89PNG", b"\xff\xd8")):
            return None
        out[f"{slot} image"] = np.broadcast_to([float(asset.GetSize()), float(channel)], (rows, 2))
        steps: list[UsdShade.Shader] = []
        feed = _source(shader, "st", self.time)[1]
        while feed is not None and _shader(feed)[1] == "UsdTransform2d" and len(steps) < 8:
            steps.append(_shader(feed)[0])
            feed = _source(steps[-1], "in", self.time)[1]
        if feed is None or _shader(feed)[1] != "UsdPrimvarReader_float2":
            return None
        name = str(_source(_shader(feed)[0], "varname", self.time)[0] or "")
        uv = primvar(name) if name else None
        if isinstance(uv, np.ndarray) and uv.shape[1] == 2:
            for step in reversed(steps):
                scale, angle, shift = (_source(step, n, self.time)[0] for n in ("scale", "rotation", "translation"))
                c, s = np.cos(np.radians(angle or 0)), np.sin(np.radians(angle or 0))
                uv = (uv * np.array(scale if scale is not None else (1, 1))) @ np.array([[c, s], [-s, c]])
                uv = uv + np.array(shift if shift is not None else (0, 0))
            out[f"{slot} uv"] = uv
        return name
