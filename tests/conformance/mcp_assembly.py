#!/usr/bin/env python3
"""Open in OpenUSD the rover that `make test-serve` builds through `scrim mcp`, and check its parts and joints.

usage: mcp_assembly.py [FOLDER]
"""

import sys
from pathlib import Path

from pxr import Gf, Usd, UsdGeom, UsdPhysics

PLACEMENTS = [(1, -0.5, 0.7), (1, -0.5, -0.7), (-1, -0.5, 0.7), (-1, -0.5, -0.7)]


def main() -> int:
    folder = Path(sys.argv[1] if len(sys.argv) > 1 else "build/serve/assembly")
    stage = Usd.Stage.Open(str(folder / "rover.usda"))
    checks = {
        "no composition errors": not stage.GetCompositionErrors(),
        "ten prims": len(list(stage.Traverse())) == 10,
    }
    for index, placement in enumerate(PLACEMENTS):
        path = f"/Rover/Wheel{index}"
        wheel = UsdGeom.Cylinder.Get(stage, path)
        joint = UsdPhysics.RevoluteJoint.Get(stage, f"{path}_Joint")
        position = UsdGeom.XformCache().GetLocalToWorldTransform(wheel.GetPrim()).ExtractTranslation()
        bodies = [str(body) for rel in (joint.GetBody0Rel(), joint.GetBody1Rel()) for body in rel.GetTargets()]
        checks |= {
            f"{path} has its file's radius": wheel.GetRadiusAttr().Get() == 0.4,
            f"{path} is a rigid body": wheel.GetPrim().HasAPI(UsdPhysics.RigidBodyAPI),
            f"{path} is in place": Gf.IsClose(position, Gf.Vec3d(*placement) + Gf.Vec3d(0, 0.9, 0), 1e-9),
            f"{path} is hinged to the rover": bodies == ["/Rover", path] and joint.GetAxisAttr().Get() == "Z",
            f"{path} is anchored": Gf.IsClose(joint.GetLocalPos0Attr().Get(), Gf.Vec3f(*placement), 1e-6),
        }
    failed = [name for name, holds in checks.items() if not holds]
    for name in failed:
        print(f"FAIL {name}")
    print(f"assembly: {len(checks) - len(failed)} passed, {len(failed)} failed")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
