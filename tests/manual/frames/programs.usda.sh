#!/bin/sh
# Only checked. `make test-modelica` runs the lander, which has such a prim.
cp examples/lander/Engine.mo .
cat >lander.usda <<END
#usda 1.0
(metersPerUnit = 1)
def Xform "Lander"
{
    $(cat sample)
    def Scope "Guidance"
    {
        float outputs:throttle
    }
}
END
scrim check --strict lander.usda
