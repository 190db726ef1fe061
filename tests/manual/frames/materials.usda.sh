#!/bin/sh
echo '#usda 1.0' | cat - sample >looks.usda
scrim check --strict looks.usda
scrim explain looks.usda /Looks/Oak.inputs:metalness | grep -F 0.25
scrim tree looks.usda /Looks/Oak | grep -F Shader
