#!/bin/sh
cp sample sample.lua
cat >scripted.usda <<END
#usda 1.0
(metersPerUnit = 1)
def Scope "Guidance" (prepend apiSchemas = ["LunCoProgramAPI"])
{
    uniform asset info:sourceAsset = @./sample.lua@
    float inputs:climb = 0.25
    float outputs:throttle
}
END
scrim run --strict scripted.usda --seconds 1 --record /Guidance.throttle | grep -x '1,0.25'
