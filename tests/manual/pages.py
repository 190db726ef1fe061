"""Reads a Markdown page with cmark-gfm, which is GitHub's parser."""

import re
import subprocess
from collections import Counter
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

CHECKOUT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Piece:
    """A block of code, a link's destination, a span of code or a heading."""

    page: Path
    line: int
    text: str

    def place(self) -> str:
        return f"{self.page.relative_to(CHECKOUT)}:{self.line}"


@dataclass(frozen=True)
class Block(Piece):
    language: str
    name: str  # PAGE.LANGUAGE for the first of that language on its page, then PAGE-2.LANGUAGE and so on

    def lines(self) -> list[Piece]:
        return [Piece(self.page, self.line + i, text) for i, text in enumerate(self.text.splitlines()) if text.strip()]


@dataclass(frozen=True)
class Page:
    path: Path
    blocks: list[Block]
    links: list[Piece]
    spans: list[Piece]
    headings: list[Piece]


def indented_language(text: str) -> str:
    """An indented block cannot name its language. One that is none of these fails as a command."""
    if text.startswith("$ "):
        return "console"
    if text.startswith("{"):
        return "json"
    return "mcp" if re.match(r"\w+_\w+ +\{", text) else "sh"


def piece(path: Path, node: ElementTree.Element, text: str) -> Piece:
    return Piece(path, int(node.get("sourcepos", "0").split(":")[0]), text)


def blocks(path: Path, tree: ElementTree.Element) -> list[Block]:
    found: list[Block] = []
    seen: Counter[str] = Counter()
    for node in tree.iterfind(".//{*}code_block"):
        code, fence = piece(path, node, node.text or ""), node.get("info")
        language = fence or indented_language(code.text)
        seen[language] += 1
        stem = path.stem if seen[language] == 1 else f"{path.stem}-{seen[language]}"
        found.append(Block(path, code.line + bool(fence), code.text, language, f"{stem}.{language}"))
    return found


def title(heading: ElementTree.Element) -> str:
    return "".join(node.text or "" for node in heading.iter() if len(node) == 0)


@cache
def read(path: Path) -> Page:
    xml = subprocess.check_output(["cmark-gfm", "--extension", "table", "--sourcepos", "--to", "xml", path])
    tree = ElementTree.fromstring(xml)
    return Page(
        path,
        blocks(path, tree),
        [piece(path, node, node.attrib["destination"]) for node in tree.iterfind(".//*[@destination]")],
        [piece(path, node, node.text or "") for node in tree.iterfind(".//{*}code")],
        [piece(path, node, title(node)) for node in tree.iterfind(".//{*}heading")],
    )
