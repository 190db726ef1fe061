"""Compare layers spec by spec, and composed stages object by object, through OpenUSD."""

import os
from itertools import zip_longest
from typing import Any

import numpy as np
from pxr import Sdf, Usd

from protocol import require

PRIM_FIELDS = ("kind", "hidden", "displayName", "customData", "assetInfo")
ATTRIBUTE_FIELDS = ("interpolation", "elementSize", "colorSpace", "customData", "displayName")


def same(a: Any, b: Any, tolerance: float = 0.0) -> bool:
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(same(a[k], b[k], tolerance) for k in a)
    if type(a) is not type(b):
        return False
    if isinstance(a, Sdf.AssetPath) and tolerance:  # a flattened path may be re-anchored: it must reach the same file
        return os.path.realpath(a.resolvedPath) == os.path.realpath(b.resolvedPath) if a.resolvedPath else True
    if isinstance(a, Sdf.AssetPathArray):
        return len(a) == len(b) and all(same(x, y, tolerance) for x, y in zip(a, b, strict=True))
    if a == b or repr(a) == repr(b):  # repr covers NaN
        return True
    try:
        if hasattr(a, "GetReal"):
            a, b = ([q.GetReal(), *q.GetImaginary()] for q in (a, b))
        x, y = (np.array(v.GetValue() if isinstance(v, Sdf.TimeCode) else v) for v in (a, b))
        return (
            bool(tolerance)
            and x.dtype.kind == "f"
            and x.shape == y.shape
            and np.allclose(x, y, tolerance, tolerance, equal_nan=True)
        )
    except (TypeError, ValueError):
        return False


def _check(where: object, want: object, got: object, tolerance: float = 0.0) -> None:
    if not same(want, got, tolerance):
        require(False, f"{where}: expected {str(want)[:120]!r}, got {str(got)[:120]!r}")


def _field(layer: Sdf.Layer, spec: Sdf.Spec, key: str) -> object:
    if key == "subLayerOffsets":
        return list(layer.subLayerOffsets)
    if key == "subLayers":
        return list(layer.subLayerPaths)
    return (
        spec.typeName if key == "typeName" else spec.GetInfo(key)
    )  # an attribute's type compares equal to its aliases


def _specs(layer: Sdf.Layer) -> dict[Sdf.Path, dict[str, object]]:
    paths: list[Sdf.Path] = []
    layer.Traverse("/", paths.append)
    found = {}
    for path in paths:
        spec = layer.GetObjectAtPath(path)
        if spec and not path.IsTargetPath():
            found[path] = {key: _field(layer, spec, key) for key in spec.ListInfoKeys()}
            if isinstance(spec, Sdf.PrimSpec):
                found[path]["children"] = list(spec.nameChildren.keys())
    return found


def compare_layers(want_file: str, got_file: str) -> None:
    """Every spec and field is equal. Both go through OpenUSD's text form first, which drops what text cannot state."""
    layers = []
    for file in (want_file, got_file):
        source = Sdf.Layer.OpenAsAnonymous(file)
        require(source, f"OpenUSD cannot open {os.path.basename(file)}")
        layers.append(Sdf.Layer.CreateAnonymous(".usda"))
        layers[-1].ImportFromString(source.ExportToString())
    want, got = map(_specs, layers)
    require(want.keys() == got.keys(), f"spec missing or extra: {sorted(want.keys() ^ got.keys())[:1]}")
    for path, fields in want.items():
        for key in fields.keys() | got[path].keys():
            _check(f"{path} {key}", fields.get(key), got[path].get(key))


def all_prims(stage: Usd.Stage) -> list[Usd.Prim]:
    return list(stage.Traverse(Usd.TraverseInstanceProxies(Usd.PrimAllPrimsPredicate)))


def compare_stages(want: Usd.Stage, got: Usd.Stage) -> None:
    """Same active prims in the same order, and the same answer to every query.

    Root prims named Flattened_Prototype_N are let be.
    """
    for key in ("upAxis", "metersPerUnit", "defaultPrim", "startTimeCode", "endTimeCode"):
        _check(key, want.GetMetadata(key), got.GetMetadata(key))
    _check("timeCodesPerSecond", want.GetTimeCodesPerSecond(), got.GetTimeCodesPerSecond())
    prims = [
        [p for p in all_prims(s) if p.IsActive() and not p.GetPath().pathString.startswith("/Flattened_Prototype_")]
        for s in (want, got)
    ]
    for a, b in zip_longest(*prims):
        _check("next prim", a and str(a.GetPath()), b and str(b.GetPath()))
    seen = set()
    for a, b in zip(*prims, strict=True):
        if a.IsInstanceProxy() and b.IsInstanceProxy():
            pair = (a.GetPrimInPrototype().GetPath(), b.GetPrimInPrototype().GetPath())
            if pair in seen:
                continue
            seen.add(pair)
        for query in ("GetTypeName", "GetSpecifier", "GetAppliedSchemas"):
            _check(f"{a.GetPath()} {query[3:]}", getattr(a, query)(), getattr(b, query)())
        for key in PRIM_FIELDS:
            _check(f"{a.GetPath()} {key}", a.GetMetadata(key), b.GetMetadata(key), 1e-6)
        for p in a.GetAuthoredProperties():
            _compare_property(p, b.GetProperty(p.GetName()))
        for p in b.GetAuthoredProperties():
            require(a.GetProperty(p.GetName()), f"{p.GetPath()} should not exist")


def _compare_property(a: Usd.Property, b: Usd.Property) -> None:
    path = a.GetPath()
    require(b and type(a) is type(b), f"{path} is missing")
    if isinstance(a, Usd.Relationship):
        return _check(f"{path} targets", a.GetTargets(), b.GetTargets())
    _check(f"{path} type", a.GetTypeName(), b.GetTypeName())
    _check(f"{path} connections", a.GetConnections(), b.GetConnections())
    for key in ATTRIBUTE_FIELDS:
        _check(f"{path} {key}", a.GetMetadata(key), b.GetMetadata(key), 1e-6)
    samples = a.GetTimeSamples()
    times = (
        samples[:: len(samples) // 6 + 1]
        + samples[-1:]
        + ([(samples[0] + samples[1]) / 2] if len(samples) > 1 else [0.0, 7.5])
    )
    for time in ([] if samples else [Usd.TimeCode.Default()]) + times:
        _check(f"{path} at {time}", a.Get(time), b.Get(time), 1e-5)


def stacks(stage: Usd.Stage) -> dict[str, list[list[str]]]:
    """Each prim's opinions, strongest first, as [layer file name, spec path]."""

    def name(layer: Sdf.Layer) -> str:
        return os.path.basename(layer.identifier.split(":SDF_FORMAT_ARGS")[0])

    return {str(p.GetPath()): [[name(s.layer), str(s.path)] for s in p.GetPrimStack()] for p in all_prims(stage)}
