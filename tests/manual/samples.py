"""Samples of C, USDA and other languages.

Most are fragments, so each has a frame in `frames/` that supplies the rest and checks the effect. PAGE.c.in is a
program with the line `@SAMPLE@`. PAGE.LANGUAGE.sh is a script that finds the fragment in the file `sample`.
"""

import shlex
from pathlib import Path

from outcome import Failed
from pages import CHECKOUT, Block
from scratch import HERE, Scratch

FRAMES = HERE / "frames"
COMPILE = "${CC:-cc} -std=c11 -D_XOPEN_SOURCE=700 -Wall -Wextra -Wpedantic -Werror"
LIBRARIES = "scrim_journal scrim_grid_usd scrim_grid_client scrim_ode scrim_lua"


def frame_of(block: Block) -> Path:
    return FRAMES / (block.name + (".in" if block.language == "c" else ".sh"))


def no_frame(block: Block) -> Failed:
    return Failed(f"nothing checks this block: add {frame_of(block).relative_to(CHECKOUT)}")


def run_c(scratch: Scratch, block: Block) -> None:
    source = f'#line {block.line} "{block.page}"\n{block.text}'
    if "int main(" not in block.text:
        frame = frame_of(block)
        if not frame.exists():
            raise no_frame(block)
        before, after = frame.read_text().split("@SAMPLE@\n")
        resumed = len(before.splitlines()) + 2
        source = f'#line 1 "{frame}"\n{before}{source}#line {resumed} "{frame}"\n{after}'
    (scratch.folder / "sample.c").write_text(source)
    scratch.run(f"{COMPILE} -I{shlex.quote(str(FRAMES))} sample.c $(pkg-config --cflags --libs {LIBRARIES}) -o program")
    scratch.run("./program")


def run_other(scratch: Scratch, block: Block) -> None:
    (scratch.folder / "sample").write_text(block.text)
    if frame_of(block).exists():
        scratch.run(f"sh -eux {shlex.quote(str(frame_of(block)))}")
    elif block.language == "usda":
        scratch.run("(echo '#usda 1.0'; cat sample) >sample.usda; scrim check --strict sample.usda")
    else:
        raise no_frame(block)
