"""Compare two lists of draws in world space, whatever their welding, ordering, instancing and triangulation."""

import numpy as np
from scipy.spatial import cKDTree

from protocol import Array, Draw, require

MAX_CORNERS = 1_500_000  # past this, only totals are compared


def _visible(draws: list[Draw]) -> list[Draw]:
    """Drop placements scaled to nothing: that is how protocol 5 hides a thing."""
    for d in draws:
        d.worlds = d.worlds[np.abs(d.worlds[:, :3, :3]).max(axis=(1, 2)) > 1e-12]
    return [d for d in draws if len(d.worlds)]


def _world(d: Draw, local: Array) -> Array:
    return (local @ d.worlds[:, :3, :3] + d.worlds[:, None, 3, :3]).reshape(-1, 3)


def _unit(v: Array) -> Array:
    return v / np.maximum(np.linalg.norm(v, axis=-1, keepdims=True), 1e-300)


def _normals(d: Draw, local: Array) -> Array:
    return _unit((local @ np.linalg.pinv(d.worlds[:, :3, :3]).transpose(0, 2, 1)).reshape(-1, 3))


def _faces(d: Draw) -> tuple[Array, Array]:
    """Each face's area vector, and the area of a fan over it, in local space."""
    starts = np.cumsum(d.counts) - d.counts
    face = np.repeat(np.arange(len(d.counts)), d.counts)
    p = d.points[d.indices] - d.points[d.indices[starts]][face]
    following = np.arange(len(face)) + 1
    following[starts + d.counts - 1] = starts
    cross = np.cross(p, p[following]) / 2
    return np.add.reduceat(cross, starts), np.add.reduceat(np.linalg.norm(cross, axis=1), starts)


def _area_range(d: Draw) -> Array:
    """Least and greatest world area that a correct triangulation can have."""
    if not len(d.counts):
        return np.zeros(2)
    vector, _ = _faces(d)
    length = np.linalg.norm(vector, axis=1)
    face = np.repeat(np.arange(len(d.counts)), d.counts)
    p = d.points[d.indices]
    p = p - (np.add.reduceat(p, np.cumsum(d.counts) - d.counts) / d.counts[:, None])[face]
    warp, reach = np.zeros(len(length)), np.zeros(len(length))
    np.maximum.at(warp, face, np.abs((p * _unit(vector)[face]).sum(axis=1)))
    np.maximum.at(reach, face, np.linalg.norm(p, axis=1))
    crossed = (length < 0.05 * reach**2) & (d.counts > 3)
    slack = np.where(crossed, 2 * reach**2, np.where(d.counts > 3, 4 * d.counts * warp * reach, 0)).sum()
    m = d.worlds[:, :3, :3]
    cofactor = np.stack([np.cross(m[:, 1], m[:, 2]), np.cross(m[:, 2], m[:, 0]), np.cross(m[:, 0], m[:, 1])], axis=1)
    least = sum(np.linalg.norm(vector @ c, axis=1).sum() for c in cofactor)
    return np.array([least, least + slack * np.linalg.norm(cofactor, ord=2, axis=(1, 2)).sum()])


def _rows(d: Draw, name: str) -> Array | None:
    if name == "front side":
        if not len(d.counts):
            return None
        return _normals(d, np.repeat(_faces(d)[0], d.counts, axis=0) * (-1 if d.left_handed else 1))
    if name == "doubleSided":
        return np.full((len(d.indices) * len(d.worlds), 1), float(d.double_sided)) if len(d.counts) else None
    if name not in d.corner:
        return None
    return _normals(d, d.corner[name]) if name == "normal" else np.tile(d.corner[name], (len(d.worlds), 1))


def _solid(d: Draw, unit: float) -> Array:
    """Corners of faces with an area: the others may be dropped."""
    if not len(d.counts):
        return np.ones(len(d.indices) * len(d.worlds), bool)
    size = np.abs(d.worlds[:, :3, :3]).max(axis=(1, 2))
    return (np.repeat(np.linalg.norm(_faces(d)[0], axis=1), d.counts)[None] * size[:, None] ** 2 > unit**2).ravel()


def _inside(points: Array, loose: Draw, unit: float) -> Array:
    hit = np.zeros(len(points), bool)
    pad = 0.1 * np.linalg.norm(loose.points[1] - loose.points[0]) + unit
    for inverse in np.linalg.pinv(loose.worlds):
        local = points @ inverse[:3, :3] + inverse[3, :3]
        hit |= ((local >= loose.points[0] - pad) & (local <= loose.points[1] + pad)).all(axis=1)
    return hit


def _distance(known: Array, asked: Array) -> Array:
    if not len(known):
        return np.full(len(asked), np.inf)
    known = known[
        np.unique(
            np.round(known * 8).astype(np.int64) @ np.random.default_rng(0).integers(1, 2**40, known.shape[1]),
            return_index=True,
        )[1]
    ]
    return cKDTree(known).query(asked, p=np.inf, distance_upper_bound=1.2)[0]


def compare(want: list[Draw], loose: list[Draw], got: list[Draw], tolerance: float, only_shape: bool = False) -> None:
    """Raise Mismatch unless `got` draws what `want` does, to within `tolerance` of the scene's size."""
    want, got, loose = _visible(want), _visible(got), _visible(loose)
    if not want and not loose:
        return require(not got, f"draws {got and got[0].name!r}, but the stage shows nothing")
    boxes = np.vstack(
        [
            _world(d, np.array(np.meshgrid(*zip(p.min(axis=0), p.max(axis=0), strict=True))).reshape(3, -1).T)
            for d in want + loose
            for p in [d.points[d.indices]]
        ]
    )
    unit = max(tolerance * np.linalg.norm(np.ptp(boxes, axis=0)), 4e-6 * np.abs(boxes).max(), 1e-12)
    if not loose:
        triangles = [sum(int((d.counts - 2).sum()) * len(d.worlds) for d in side) for side in (want, got)]
        require(triangles[1] <= triangles[0], f"{triangles[1]} triangles drawn, at most {triangles[0]} expected")
        shapes = [sum(len(d.worlds) for d in side if not len(d.counts)) for side in (want, got)]
        require(shapes[0] == shapes[1], f"{shapes[1]} analytic shapes drawn, {shapes[0]} expected")
    if not loose and not only_shape:
        low, high = sum(map(_area_range, want), np.zeros(2))
        area, margin = sum(_area_range(d)[0] for d in got), 0.002 + 10 * tolerance
        require(
            low * (1 - margin) - unit**2 <= area <= high * (1 + margin) + unit**2,
            f"surface area {area:.6g}, expected {low:.6g} to {high:.6g}",
        )
    if sum(len(d.indices) * len(d.worlds) for d in want) > MAX_CORNERS:
        spans = [
            np.array(
                [
                    [p.min(axis=0), -p.max(axis=0)]
                    for d in side
                    for m in d.worlds
                    for p in [d.points[np.flatnonzero(np.bincount(d.indices))] @ m[:3, :3] + m[3, :3]]
                ]
            ).min(axis=0)
            for side in (want, got)
        ]
        return require(loose or np.abs(spans[0] - spans[1]).max() <= unit, "world bounds differ")

    place = {id(d): _world(d, d.points[d.indices]) / unit for d in want + got}
    solid = {id(d): _solid(d, unit) for d in want}
    got_points = np.vstack([place[id(d)] for d in got] + [np.zeros((0, 3))])
    stray = _distance(np.vstack([place[id(d)] for d in want] + [np.zeros((0, 3))]), got_points) > 1.2
    for d in loose:
        hit = _inside(got_points * unit, d, unit)
        require(hit.any() or not d.note["must_draw"], f"{d.name} is not drawn")
        stray &= ~hit
    require(
        not stray.any(),
        f"a vertex is drawn at {(got_points[stray][:1] * unit).round(5).tolist()}, where the stage has none",
    )

    names = [] if only_shape else ["front side", "doubleSided", *sorted({name for d in want for name in d.corner})]
    for name in ["position", *names]:
        step = {"front side": 0.7, "normal": 0.02}.get(name, 0.1 if name.endswith("image") else 0.003)

        def table(d: Draw, name: str = name, step: float = step) -> Array | None:
            rows = np.zeros((len(place[id(d)]), 0)) if name == "position" else _rows(d, name)
            return None if rows is None else np.hstack([place[id(d)], rows / step])

        asked = [
            (d, t[solid[id(d)]])
            for d in want
            if not (name == "front side" and (d.double_sided or d.note.get("either_side")))
            for t in [table(d)]
            if t is not None
        ]
        if not asked:
            continue
        known = [t for t in map(table, got) if t is not None]
        missed = _distance(np.vstack(known) if known else np.zeros((0, 0)), np.vstack([t for _, t in asked])) > 1.2
        for (d, t), bad in zip(asked, np.split(missed, np.cumsum([len(t) for _, t in asked])), strict=False):
            # Warped and sliver faces have no exact front side, and a collinear corner may be left out.
            allowed = {"front side": 0.1}.get(
                name, 0.02 if len(d.counts) and d.counts.max() > 3 and len(t) > 100 else 0
            )
            if len(t) and bad.mean() > allowed:
                row = t[bad][0]
                require(
                    False,
                    f"{d.name}: {name} differs at {bad.sum()} of {len(t)} corners; expected "
                    f"{(row[3:] * step).round(4).tolist() or 'a vertex'} at {(row[:3] * unit).round(5).tolist()}",
                )
