#!/usr/bin/env python3
"""Print src/asset/decompositions.inc from the Unicode database that comes with Python."""

import unicodedata

BLOCKS = [(0x00C0, 0x024F), (0x0386, 0x04FF), (0x1E00, 0x1FFF), (0x3040, 0x30FF)]  # Latin, Greek, Cyrillic, kana

rows = []
for letter in (chr(code) for first, last in BLOCKS for code in range(first, last + 1)):
    parts = unicodedata.decomposition(letter).split()
    if len(parts) == 2 and not parts[0].startswith("<") and unicodedata.normalize("NFC", letter) == letter:
        rows.append((letter, *(chr(int(part, 16)) for part in parts)))
marks = sorted({mark for _, _, mark in rows})


def table(declaration: str, prefix: str, text: str, width: int) -> None:
    lines = (f'    {prefix}"{text[at : at + width]}"' for at in range(0, len(text), width))
    print(f"\nstatic const {declaration}[] =", *lines, sep="\n", end=";\n")


print("/* Made by tools/decompositions.py. composed[i] is bases[i] followed by marks[accents[i] - '`']. */")
table("uint16_t composed", "u", "".join(letter for letter, _, _ in rows), 64)
table("uint16_t bases", "u", "".join(base for _, base, _ in rows), 64)
table("char accents", "", "".join(chr(ord("`") + marks.index(mark)) for _, _, mark in rows), 64)
table("uint16_t marks", "u", "".join(f"\\u{ord(mark):04X}" for mark in marks), 96)
