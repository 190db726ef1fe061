"""Write the benchmark scenes. usage: make_scenes.py DIR [SCALE [city]]   (SCALE 10 is ten times the usual size)"""

import sys
from pathlib import Path

import numpy as np
from pxr import Gf, Sdf, Usd, UsdGeom, UsdShade, Vt

out = Path(sys.argv[1])
scale = float(sys.argv[2]) if len(sys.argv) > 2 else 1.0
out.mkdir(parents=True, exist_ok=True)
rng = np.random.default_rng(7)


def stage(name: str) -> Usd.Stage:
    (out / name).unlink(missing_ok=True)
    s = Usd.Stage.CreateNew(str(out / name))
    UsdGeom.SetStageMetersPerUnit(s, 1)
    s.SetDefaultPrim(UsdGeom.Xform.Define(s, "/Root").GetPrim())
    return s


def patch(s: Usd.Stage, path: str, n: int) -> UsdGeom.Mesh:
    """n x n bumpy quads, with per-corner normals and UVs as modelling tools export them."""
    u, v = (a.ravel() for a in np.meshgrid(np.linspace(0, 1, n + 1), np.linspace(0, 1, n + 1)))
    points = np.c_[u, rng.random(len(u)) * 0.2 / n, -v].astype("f4")
    first = (np.arange(n)[:, None] * (n + 1) + np.arange(n)).ravel()
    corners = (first[:, None] + [0, 1, n + 2, n + 1]).ravel().astype("i4")
    normals = rng.normal([0, 1, 0], 0.1, points.shape)
    normals = (normals / np.linalg.norm(normals, axis=1)[:, None]).astype("f4")
    uv = np.c_[u, v][corners] + np.repeat((first % (n + 1)) // 16, 4)[:, None]  # a seam every 16 columns
    mesh = UsdGeom.Mesh.Define(s, path)
    mesh.CreatePointsAttr(Vt.Vec3fArray.FromNumpy(points))
    mesh.CreateFaceVertexCountsAttr(Vt.IntArray.FromNumpy(np.full(n * n, 4, "i4")))
    mesh.CreateFaceVertexIndicesAttr(Vt.IntArray.FromNumpy(corners))
    mesh.CreateNormalsAttr(Vt.Vec3fArray.FromNumpy(normals[corners]))
    mesh.SetNormalsInterpolation("faceVarying")
    mesh.CreateSubdivisionSchemeAttr("none")
    st = UsdGeom.PrimvarsAPI(mesh).CreatePrimvar("st", Sdf.ValueTypeNames.TexCoord2fArray, "faceVarying")
    st.Set(Vt.Vec2fArray.FromNumpy(uv.astype("f4")))
    return mesh


def dense(name: str, meshes: int) -> None:
    s = stage(name)
    for i in range(meshes):
        patch(s, f"/Root/Patch{i}", 250).AddTranslateOp().Set((i, 0, 0))
    s.Save()


def city(buildings: int) -> None:
    """Un-instanced references with a payload, a class and variants: composition is the cost."""
    for kind in range(20):
        parts = stage(f"parts{kind}.usdc")
        for i in range(8):
            patch(parts, f"/Root/Part{i}", 2).AddTranslateOp().Set((0, i, 0))
        parts.Save()
        s = stage(f"building{kind}.usda")
        root = s.GetDefaultPrim()
        root.GetPayloads().AddPayload(f"./parts{kind}.usdc")
        s.CreateClassPrim("/_Building")
        root.GetInherits().AddInherit("/_Building")
        material = UsdShade.Material.Define(s, "/Root/Paint")
        shader = UsdShade.Shader.Define(s, "/Root/Paint/Surface")
        shader.CreateIdAttr("UsdPreviewSurface")
        material.CreateSurfaceOutput().ConnectToSource(shader.ConnectableAPI(), "surface")
        UsdShade.MaterialBindingAPI.Apply(root).Bind(material)
        looks = root.GetVariantSets().AddVariantSet("look")
        for look in "abc":
            looks.AddVariant(look)
            looks.SetVariantSelection(look)
            with looks.GetVariantEditContext():
                shader.CreateInput("diffuseColor", Sdf.ValueTypeNames.Color3f).Set(Gf.Vec3f(*rng.random(3)))
        s.Save()
    stage("city.usdc").Save()
    layer = Sdf.Layer.FindOrOpen(str(out / "city.usdc"))  # no stage is open on it, so nothing recomposes
    for i in range(buildings):
        prim = Sdf.CreatePrimInLayer(layer, f"/Root/Block{i // 100}/Building{i}")
        for spec in (prim, prim.nameParent):
            spec.specifier, spec.typeName = Sdf.SpecifierDef, "Xform"
        prim.referenceList.Prepend(Sdf.Reference(f"./building{rng.integers(20)}.usda"))
        prim.variantSelections["look"] = "abc"[rng.integers(3)]
        Sdf.AttributeSpec(prim, "xformOp:translate", Sdf.ValueTypeNames.Double3).default = (
            i % 100 * 2,
            0,
            i // 100 * 2,
        )
        Sdf.AttributeSpec(prim, "xformOpOrder", Sdf.ValueTypeNames.TokenArray, Sdf.VariabilityUniform).default = [
            "xformOp:translate"
        ]
    layer.Save()


def forest(count: int) -> None:
    s = stage("forest.usdc")
    trees = UsdGeom.PointInstancer.Define(s, "/Root/Trees")
    trees.CreatePrototypesRel().SetTargets([patch(s, f"/Root/Trees/Kind{i}", 1).GetPath() for i in range(5)])
    turns = rng.normal(size=(count, 4))
    trees.CreateProtoIndicesAttr(Vt.IntArray.FromNumpy(rng.integers(0, 5, count).astype("i4")))
    trees.CreatePositionsAttr(Vt.Vec3fArray.FromNumpy((rng.random((count, 3)) * 1000).astype("f4")))
    trees.CreateScalesAttr(Vt.Vec3fArray.FromNumpy((rng.random((count, 3)) + 0.5).astype("f4")))
    trees.CreateOrientationsAttr(Vt.QuathArray.FromNumpy((turns / np.linalg.norm(turns, axis=1)[:, None]).astype("f2")))
    s.Save()


only_city = sys.argv[3:] == ["city"]
if not only_city:
    dense("dense.usdc", round(32 * scale))  # 4 million triangles
    dense("text.usda", round(4 * scale))  # half a million triangles
city(round(10_000 * scale))  # 110,000 prims
if not only_city:
    forest(round(1_000_000 * scale))
