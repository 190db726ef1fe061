"""Random characters for compare_poses.py: skeletons, skins and blend shapes, animated and placed in many ways."""

from pathlib import Path
from random import Random

from pxr import Gf, Sdf, Usd, UsdGeom, UsdSkel, Vt


def vector(r: Random, low: float, high: float) -> Gf.Vec3f:
    return Gf.Vec3f(*(r.uniform(low, high) for _ in range(3)))


def rotation(r: Random) -> Gf.Rotation:
    return Gf.Rotation(Gf.Vec3d(vector(r, -1, 1)), r.uniform(-180, 180))


def matrix(r: Random) -> Gf.Matrix4d:
    scale = Gf.Matrix4d().SetScale(Gf.Vec3d(vector(r, 0.7, 1.4)))
    return scale * Gf.Matrix4d(rotation(r), Gf.Vec3d(vector(r, -1, 1)))


def key_times(r: Random) -> list[Usd.TimeCode]:
    """Sometimes only a default; otherwise samples, on frames or between them."""
    if r.random() < 0.15:
        return [Usd.TimeCode.Default()]
    step = r.choice([1, 1, 0.25])
    return [Usd.TimeCode(t * step) for t in r.sample(range(-5, 25), r.randint(1, 4))]


def some_of(r: Random, items: list[str]) -> list[str]:
    return r.sample(items, r.randint(1, len(items)))


def add_animation(r: Random, animation: UsdSkel.Animation, joints: list[str], shapes: list[str]) -> None:
    animation.CreateJointsAttr(joints)
    animation.CreateBlendShapesAttr(shapes)
    for time in key_times(r):
        animation.CreateTranslationsAttr().Set([vector(r, -1, 1) for _ in joints], time)
    for time in key_times(r):
        animation.CreateRotationsAttr().Set([Gf.Quatf(rotation(r).GetQuat()) for _ in joints], time)
    for time in key_times(r):
        animation.CreateScalesAttr().Set([Gf.Vec3h(vector(r, 0.7, 1.4)) for _ in joints], time)
    for time in key_times(r):
        animation.CreateBlendShapeWeightsAttr().Set([r.uniform(-0.4, 1.4) for _ in shapes], time)


def add_shape(r: Random, shape: UsdSkel.BlendShape, point_count: int) -> None:
    moved = point_count
    if r.random() < 0.5:
        moved = r.randint(1, point_count)
        shape.CreatePointIndicesAttr(r.sample(range(point_count), moved))
    shape.CreateOffsetsAttr([vector(r, -1, 1) for _ in range(moved)])
    for i, weight in enumerate(r.sample([-0.25, 0.3, 0.5, 0.8], r.randint(0, 2))):
        between = shape.CreateInbetween(f"between{i}")
        between.SetWeight(weight)
        between.SetOffsets([vector(r, -1, 1) for _ in range(moved)])


def add_influences(r: Random, binding: UsdSkel.BindingAPI, joints: list[str], point_count: int) -> None:
    if r.random() < 0.5:
        joints = some_of(r, joints)
        binding.CreateJointsAttr(joints)
    rigid, width = r.random() < 0.25, r.randint(1, 8)
    size = width * (1 if rigid else point_count)
    weights = Vt.FloatArray([r.uniform(0.01, 1) for _ in range(size)])
    UsdSkel.NormalizeWeights(weights, width)
    binding.CreateJointIndicesPrimvar(rigid, width).Set([r.randrange(len(joints)) for _ in range(size)])
    binding.CreateJointWeightsPrimvar(rigid, width).Set(weights)
    if r.random() < 0.7:
        binding.CreateGeomBindTransformAttr(matrix(r))


def add_mesh(r: Random, mesh: UsdGeom.Mesh, joints: list[str], shapes: list[str]) -> None:
    count = r.randint(3, 8)
    mesh.CreatePointsAttr([vector(r, -1, 1) for _ in range(count)])
    mesh.CreateFaceVertexCountsAttr([3] * (count - 2))
    mesh.CreateFaceVertexIndicesAttr([i + k for i in range(count - 2) for k in range(3)])
    if r.random() < 0.5:
        mesh.AddTransformOp().Set(matrix(r))
    binding = UsdSkel.BindingAPI.Apply(mesh.GetPrim())
    if r.random() < 0.85:
        add_influences(r, binding, joints, count)
    if r.random() < 0.6:
        names = some_of(r, shapes)
        binding.CreateBlendShapesAttr(names)
        for name in names:
            shape = UsdSkel.BlendShape.Define(mesh.GetPrim().GetStage(), mesh.GetPath().AppendChild(name))
            add_shape(r, shape, count)
            binding.CreateBlendShapeTargetsRel().AddTarget(shape.GetPath())


def add_motion(r: Random, prim: UsdGeom.Xformable) -> None:
    if r.random() < 0.6:
        move, turn = prim.AddTranslateOp(), prim.AddRotateXYZOp()
        for time in key_times(r):
            move.Set(Gf.Vec3d(vector(r, -2, 2)), time)
            turn.Set(vector(r, -360, 360), time)


def add_character(r: Random, stage: Usd.Stage, path: str) -> None:
    joints, shapes = ["j0"], ["smile", "frown", "blink"]
    for i in range(1, r.randint(1, 7)):
        joints.append(f"{r.choice(joints)}/j{i}" if r.random() < 0.9 else f"j{i}")
    root = UsdSkel.Root.Define(stage, path)
    skeleton = UsdSkel.Skeleton.Define(stage, f"{path}/Skeleton")
    skeleton.CreateJointsAttr(joints)
    skeleton.CreateRestTransformsAttr([matrix(r) for _ in joints])
    skeleton.CreateBindTransformsAttr([matrix(r) for _ in joints])
    add_motion(r, root)
    add_motion(r, skeleton)
    UsdSkel.BindingAPI.Apply(root.GetPrim()).CreateSkeletonRel().AddTarget(skeleton.GetPath())
    animation = UsdSkel.Animation.Define(stage, f"{path}/Animation")
    add_animation(r, animation, some_of(r, joints), some_of(r, shapes))
    UsdSkel.BindingAPI.Apply(skeleton.GetPrim()).CreateAnimationSourceRel().AddTarget(animation.GetPath())
    for i in range(r.randint(1, 3)):
        add_mesh(r, UsdGeom.Mesh.Define(stage, f"{path}/Mesh{i}"), joints, shapes)


def write_rig(r: Random, file: Path) -> None:
    """One character, and up to two more that reference it at other times, perhaps as instances."""
    stage = Usd.Stage.CreateInMemory()
    stage.SetTimeCodesPerSecond(r.choice([24, 30, 120]))
    stage.SetStartTimeCode(r.choice([-5, 0, 1]))
    stage.SetEndTimeCode(r.choice([10, 24]))
    UsdGeom.Xform.Define(stage, "/Actor")
    add_character(r, stage, "/Actor/Root")
    for i in range(r.randint(0, 2)):
        copy = UsdGeom.Xform.Define(stage, f"/Copy{i}")
        offset = Sdf.LayerOffset(*r.choice([(0, 1), (0, 1), (2.5, 1), (-1, 0.5)]))
        copy.GetPrim().GetReferences().AddInternalReference("/Actor", offset)
        copy.GetPrim().SetInstanceable(r.random() < 0.6)
        add_motion(r, copy)
    stage.GetRootLayer().Export(str(file))
