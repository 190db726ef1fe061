#!/bin/sh
cat >wired.usda <<END
#usda 1.0
(metersPerUnit = 1)
def Sphere "Balloon" (prepend apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsCollisionAPI"])
{
    $(cat sample)
    def Scope "Plant"
    {
        float outputs:lift = 3
    }
}
END
scrim run --strict wired.usda --seconds 1 --record /Balloon.inputs:force_y | grep -x '1,6'
