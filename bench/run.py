"""Time `scrim extract` beside the OpenUSD baseline, in turns, and print medians and ratios.

usage: make bench [BENCH_FLAGS="--corpus DIR ..."]

scrim is timed as a whole process. OpenUSD is timed from main(), so loading its libraries is free.
Both may use every core. Four generated scenes always run. --corpus adds each USD file directly in DIR,
and three public scenes if DIR/usd-wg is a copy of the USD Working Group's assets.

--edit times live edits on the city instead, in microseconds, at the given scale and at ten times it.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "scrim-bench"
USD_LIBRARIES = ("usdShade", "usdGeom", "usd", "sdf", "vt", "gf", "tf", "arch", "python")
EDIT_MODES = ("stage", "document", "world")
PUBLIC = {
    "board": "usd-wg/full_assets/OpenChessSet/assets/Chessboard/Chessboard_geom.usd",
    "teapots": "usd-wg/intent-vfx/scenes/teapotScene_layout.usd",
    "mcusd": "usd-wg/full_assets/McUsd/McUsd.usda",
}


def baseline() -> Path:
    prefix, binary, source = sys.prefix, CACHE / "openusd_baseline", HERE / "openusd_baseline.cpp"
    if not binary.exists() or binary.stat().st_mtime < source.stat().st_mtime:
        libraries = [f"-lusd_{name}" for name in USD_LIBRARIES] + ["-ltbb", "-lpython3.11"]
        subprocess.run(
            [
                "g++",
                "-std=c++17",
                "-O3",
                "-w",
                source,
                "-o",
                binary,
                f"-I{prefix}/include",
                f"-I{prefix}/include/python3.11",
                f"-L{prefix}/lib",
                f"-Wl,-rpath,{prefix}/lib",
                *libraries,
            ],
            check=True,
        )
    return binary


def measure(*command: object) -> tuple[float, float, str]:
    """Wall milliseconds, peak MB and standard output."""
    start = time.perf_counter()
    with subprocess.Popen(
        [str(c) for c in command], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as child:
        assert child.stdout
        said = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = status
    if status:
        sys.exit(f"failed: {' '.join(map(str, command))}")
    return (time.perf_counter() - start) * 1000, usage.ru_maxrss / 1024, said


def generate(scale: str, *only: str) -> Path:
    folder = CACHE / "-".join([f"x{scale}", *only])
    if not (folder / "done").exists():
        subprocess.run([sys.executable, HERE / "make_scenes.py", folder, scale, *only], check=True)
        (folder / "done").touch()
    return folder


def find_scenes(scale: str, corpus: Path | None) -> dict[str, Path]:
    folder = generate(scale)
    files = [folder / name for name in ("dense.usdc", "text.usda", "city.usdc", "forest.usdc")]
    scenes = {file.stem: file for file in files}
    if corpus:
        found = {name: corpus / path for name, path in PUBLIC.items() if (corpus / path).exists()}
        found |= {file.name: file for file in sorted(corpus.glob("*.usd*")) if file.is_file()}
        if not found:
            sys.exit(f"{corpus} holds no scenes")
        scenes |= found
    return scenes


def race(peer: Path, scrim: str, file: Path, runs: int) -> list[float]:
    """Medians, after a warm-up: OpenUSD's total ms, ms to open and MB, then scrim's ms and MB."""
    rows = []
    for _ in range(runs + 1):
        with tempfile.TemporaryDirectory(dir="/dev/shm" if os.path.isdir("/dev/shm") else None) as work:
            _, peak, said = measure(peer, file, f"{work}/baseline.bin")
            ours = measure(scrim, "extract", file, "-o", work)[:2]
            rows.append((float(said.split()[1]), float(said.split()[3]), peak, *ours))
    return [statistics.median(column) for column in zip(*rows[1:], strict=True)]


def race_edits(program: Path, scale: float, runs: int) -> float:
    """Prints the medians of each edit, and returns the least ratio of OpenUSD's time to that of scrim's stage."""
    cities = [generate(f"{size:g}", "city") / "city.usdc" for size in (scale, 10 * scale)]
    commands: dict[str, tuple[object, ...]] = {"OpenUSD": (baseline(), cities[0], "--edit")}
    for mode in EDIT_MODES:
        commands |= {mode: (program, cities[0], mode), f"{mode} x10": (program, cities[1], mode)}
    times: dict[str, dict[str, list[float]]] = {name: {} for name in commands}
    for _ in range(runs):
        for name, command in commands.items():
            for edit, took in map(str.split, measure(*command)[2].splitlines()):
                times[name].setdefault(edit, []).append(float(took))
    rows = {name: [statistics.median(column) for column in edits.values()] for name, edits in times.items()}
    ratios = {"OpenUSD / stage": ("OpenUSD", "stage")} | {f"{m} x10 / x1": (f"{m} x10", m) for m in EDIT_MODES}
    for name, (above, below) in ratios.items():
        rows[name] = [a / b for a, b in zip(rows[above], rows[below], strict=True)]
    print(f"{'microseconds':20}" + "".join(f"{edit:>11}" for edit in times["OpenUSD"]))
    for name, row in rows.items():
        print(f"{name:20}" + "".join(f"{value:11.2f}" for value in row))
    return min(rows["OpenUSD / stage"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--scrim", default="build/scrim")
    parser.add_argument("--corpus", type=Path)
    parser.add_argument("--scale", default="1", help="size of the generated scenes")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--only", default="", help="only scenes whose name contains this")
    parser.add_argument("--need", type=float, default=0, help="exit 1 unless each scene reaches this ratio")
    parser.add_argument("--edit", action="store_true", help="time live edits, with bench/edits beside --scrim")
    args = parser.parse_args()
    if not os.access(args.scrim, os.X_OK):
        parser.error(f"{args.scrim} is not built")
    if args.edit:
        return race_edits(Path(args.scrim).parent / "bench/edits", float(args.scale), args.runs) < args.need
    scenes = {name: file for name, file in find_scenes(args.scale, args.corpus).items() if args.only in name}
    if not scenes:
        parser.error("no scene matches")

    peer, width, ratios = baseline(), max(map(len, [*scenes, "scene"])) + 2, []
    print(f"{'scene':{width}}{'OpenUSD ms':>11}{'(open)':>8}{'MB':>7}{'scrim ms':>10}{'MB':>7}{'ratio':>7}")
    for name, file in scenes.items():
        total, opening, peak, ms, mb = race(peer, args.scrim, file, args.runs)
        ratios.append(total / ms)
        print(f"{name:{width}}{total:11.0f}{opening:8.0f}{peak:7.0f}{ms:10.1f}{mb:7.0f}{ratios[-1]:7.1f}", flush=True)
    print(f"slowest ratio {min(ratios):.1f}, geometric mean {statistics.geometric_mean(ratios):.1f}")
    return min(ratios) < args.need


if __name__ == "__main__":
    sys.exit(main())
