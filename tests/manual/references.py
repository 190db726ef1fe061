"""Links, and the names that the text gives in code spans."""

import re
import subprocess
from functools import cache
from urllib.parse import unquote, urlsplit

from outcome import Failed
from pages import CHECKOUT, Piece, read

PATH = re.compile(r"(?<![\w./-])(?:app|bench|cmake|docs|examples|fuzz|include|src|tests|tools|web)/[\w./-]*")


def anchors(headings: list[Piece]) -> set[str]:
    """As GitHub makes them."""
    found: set[str] = set()
    for heading in headings:
        name = re.sub(r"[^\w -]", "", heading.text.lower()).replace(" ", "-")
        found.add(next(a for a in [name] + [f"{name}-{i + 1}" for i in range(len(found))] if a not in found))
    return found


def check_link(link: Piece) -> None:
    address = urlsplit(link.text)
    target = (link.page.parent / unquote(address.path)).resolve() if address.path else link.page
    if not target.exists():
        raise Failed(f"there is no file {address.path}")
    if address.fragment and address.fragment not in anchors(read(target).headings):
        raise Failed(f"{target.name} has no heading #{address.fragment}")


def is_local(link: Piece) -> bool:
    return not urlsplit(link.text).scheme


@cache
def words(pattern: str, *folders: str) -> set[str]:
    command = ["grep", "-rhoIE", "--exclude-dir=manual", "-e", pattern, *folders]
    return set(subprocess.check_output(command, cwd=CHECKOUT, text=True).split())


@cache
def make_targets() -> set[str]:
    text = (CHECKOUT / "Makefile").read_text() + (CHECKOUT / "tools/install.mk").read_text()
    return {name for rule in re.findall(r"^([a-z][a-z -]*):", text, re.MULTILINE) for name in rule.split()}


@cache
def flags() -> set[str]:
    table = subprocess.check_output(["tools/manual/commands", "build/scrim"], cwd=CHECKOUT, text=True)
    return {row.split("\t")[2] for row in table.splitlines() if row.startswith("flag")} | {"--help", "--version"}


def public_names() -> set[str]:
    """Those in the headers, and the libraries."""
    libraries = {path.stem for path in CHECKOUT.glob("build/distribution/*.pc")}
    return words(r"\bscrim_\w+", "include") | libraries | {"scrim_modelica", "scrim_python"}


def require(kind: str, named: list[str], known: set[str]) -> None:
    for name in named:
        if name not in known:
            raise Failed(f"there is no {kind} {name}")


def check_checkout_names(text: str) -> None:
    """The files and make targets that a command or a span names."""
    paths = PATH.findall(text)
    require("file", paths, {path for path in paths if (CHECKOUT / path).exists()})
    if targets := re.match(r"make((?: [a-z][a-z-]*)*)", text):
        require("make target", targets[1].split(), make_targets())


def check_span(span: Piece) -> None:
    check_checkout_names(span.text)
    require("public name", re.findall(r"\bscrim_\w*[a-z]\b(?<!scrim_noun_verb)", span.text), public_names())
    sources = words(r"\bSCRIM_\w+", "CMakeLists.txt", "app", "cmake", "include", "src", "tests", "tools")
    require("name", re.findall(r"\bSCRIM_\w+", span.text), sources)
    if span.text.startswith(("--", "scrim ", "build/scrim ")):
        scripts = words(r"--[a-z-]+", "bench")
        require("option", re.findall(r"(?<!\w)--[a-z-]+", span.text), flags() | scripts)


def names_something(span: Piece) -> bool:
    return bool(PATH.search(span.text) or re.search(r"^make |--|scrim_|SCRIM_", span.text))
