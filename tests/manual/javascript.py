"""JavaScript and TypeScript: all are checked against the npm package's types, and those for Node are run."""

import json
import re
import shutil
from functools import partial

from outcome import Failed, Outcome, attempt
from pages import Block
from samples import FRAMES
from scratch import Scratch

LANGUAGES = ("js", "ts")

# What a page leaves to its reader, such as `scene`, is declared in frames/CLIENT.ts.in.
CLIENTS = ("babylon", "lite")

OPTIONS = {
    "checkJs": True,
    "module": "ES2022",
    "moduleDetection": "force",
    "moduleResolution": "bundler",
    "noEmit": True,
    "skipLibCheck": True,
    "strict": True,
    "target": "ES2022",
    "types": ["node"],
}


def client_of(block: Block) -> str:
    return "lite" if re.search(r"@babylonjs/lite|\bloadUsd\(", block.text) else "babylon"


def judge(scratch: Scratch, name: str, printed: str, block: Block) -> None:
    if re.search(rf"^{re.escape(name)}\(", printed, re.MULTILINE):
        raise Failed("".join(re.findall(rf"^{re.escape(name)}(\(.*\n(?: .*\n)*)", printed, re.MULTILINE)))
    if '"node:' in block.text:
        scratch.run(f"node {name}")


def check_all(samples: Scratch, client: str, blocks: list[Block]) -> list[Outcome]:
    """One run of the compiler takes them all, as it is slow to start."""
    scratch = samples.copy()
    names = {f"sample-{i}.{block.language}": block for i, block in enumerate(blocks)}
    for name, block in names.items():
        (scratch.folder / name).write_text(block.text)
    shutil.copy(FRAMES / f"{client}.ts.in", scratch.folder / "frame.ts")
    (scratch.folder / "tsconfig.json").write_text(
        json.dumps({"compilerOptions": OPTIONS, "files": ["frame.ts", *names]})
    )
    scratch.run('"$CHECKOUT/tests/manual/prepare-npm"')
    code, printed = scratch.call('"$CHECKOUT/node_modules/.bin/tsc" --pretty false')
    if code and (not printed or re.search(r"^(?!sample-| ).", printed, re.MULTILINE)):
        return [Outcome(block, "scripts", failure=f"tsc fails outside the samples:\n{printed}") for block in blocks]
    return [attempt("scripts", block, partial(judge, scratch, name, printed)) for name, block in names.items()]
