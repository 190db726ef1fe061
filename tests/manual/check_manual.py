#!/usr/bin/env python3
"""Runs the manual's examples in scratch folders, and checks its links and names. See README.md here."""

import argparse
import sys
import tempfile
import textwrap
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import agents
import commands
import javascript
import references
import rules
import samples
from outcome import Failed, Outcome, attempt
from pages import CHECKOUT, Block, Page, read
from scratch import HERE, Scratch, prepare

MANUAL = [CHECKOUT / "README.md", CHECKOUT / "web/package/README.md", *sorted(CHECKOUT.glob("docs/*.md"))]
BROKEN = HERE / "broken.md"


def skip_text(block: Block) -> None:
    rules.skip_by(rules.TEXTS, block.text)
    raise Failed("nothing checks plain text: show it under its command, or add a rule")


def check_block(scratch: Scratch, block: Block) -> list[Outcome]:
    match block.language:
        case "sh":
            return [attempt("commands", line, partial(commands.run_command, scratch)) for line in block.lines()]
        case "console":
            return [attempt("sessions", s, partial(commands.run_session, scratch)) for s in commands.sessions(block)]
        case "mcp":
            return [attempt("sessions", block, partial(agents.run_calls, scratch))]
        case "json" if "mcpServers" in block.text:
            return [attempt("sessions", block, partial(agents.run_configurations, scratch))]
        case "text":
            return [attempt("texts", block, skip_text)]
        case "c":
            return [attempt("C samples", block, partial(samples.run_c, scratch))]
        case _:
            return [attempt("other samples", block, partial(samples.run_other, scratch))]


def check_page(original: Scratch, page: Page) -> list[Outcome]:
    outcomes = [attempt("links", link, references.check_link) for link in page.links if references.is_local(link)]
    outcomes += [attempt("names", s, references.check_span) for s in page.spans if references.names_something(s)]
    if blocks := [block for block in page.blocks if block.language not in javascript.LANGUAGES]:
        scratch = original.copy()
        outcomes += [outcome for block in blocks for outcome in check_block(scratch, block)]
    return outcomes


def check_pages(pages: list[Page], jobs: int) -> list[Outcome]:
    scripts = [block for page in pages for block in page.blocks if block.language in javascript.LANGUAGES]
    with tempfile.TemporaryDirectory(prefix="scrim-manual-") as folder, ThreadPoolExecutor(jobs) as pool:
        original = prepare(Path(folder).resolve())
        work = [
            pool.submit(javascript.check_all, original, client, blocks)
            for client in javascript.CLIENTS
            if (blocks := [block for block in scripts if javascript.client_of(block) == client])
        ]
        work += [pool.submit(check_page, original, page) for page in pages]
        return sorted((outcome for job in work for outcome in job.result()), key=lambda o: (o.piece.page, o.piece.line))


def unnoticed(outcomes: list[Outcome]) -> Iterator[str]:
    """Under each heading of broken.md, something must fail with the heading's words."""
    headings = read(BROKEN).headings[1:]
    for heading, end in zip(headings, [*(h.line for h in headings[1:]), sys.maxsize], strict=True):
        failures = [o.failure for o in outcomes if o.piece.page == BROKEN and heading.line < o.piece.line < end]
        if not any(heading.text in failure for failure in failures):
            yield f"{heading.place()}: this should fail with the words of its heading, but gives {failures}"


def unused(pages: list[Page], outcomes: list[Outcome]) -> Iterator[str]:
    reasons = {outcome.skipped for outcome in outcomes}
    for pattern, reason in (rules.COMMANDS | rules.TEXTS).items():
        if reason not in reasons:
            yield f"tests/manual/rules.py: no example needs the rule {pattern}"
    frames = {samples.frame_of(block) for page in pages for block in page.blocks}
    for frame in sorted({*samples.FRAMES.glob("*.c.in"), *samples.FRAMES.glob("*.sh")} - frames):
        yield f"{frame.relative_to(CHECKOUT)}: no sample needs this frame"


def report(outcomes: list[Outcome]) -> None:
    for reason in dict.fromkeys(outcome.skipped for outcome in outcomes if outcome.skipped):
        places = ", ".join(outcome.piece.place() for outcome in outcomes if outcome.skipped == reason)
        print(textwrap.fill(f"skipped, as {reason}: {places}", 120, subsequent_indent="    ", break_on_hyphens=False))
    passed = Counter(outcome.kind for outcome in outcomes if not outcome.failure and not outcome.skipped)
    print("passed:", ", ".join(f"{count} {kind}" for kind, count in sorted(passed.items())))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="*", type=Path, help="the default is the whole manual, and broken.md")
    parser.add_argument("--jobs", type=int, default=2)
    arguments = parser.parse_args()
    pages = [read(path.resolve()) for path in arguments.pages or [*MANUAL, BROKEN]]
    outcomes = check_pages(pages, arguments.jobs)
    faults = [] if arguments.pages else [*unnoticed(outcomes), *unused(pages, outcomes)]
    real = [outcome for outcome in outcomes if arguments.pages or outcome.piece.page != BROKEN]
    faults += [f"{o.piece.place()}: {o.piece.text.splitlines()[0]}\n{o.failure}" for o in real if o.failure]
    report(real)
    for fault in faults:
        print("FAIL", fault.rstrip().replace("\n", "\n    "))
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
