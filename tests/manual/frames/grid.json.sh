#!/bin/sh
cp sample region/manifest.json
scrim grid import --strict region -o region.usda
grep -F 'Crate_1' region.usda
grep -F 'grid:probe:ambiance = 1.5' region.usda
grep -F 'opacityThreshold' region.usda
