"""Shell commands, and sessions that show what they print."""

import json
import re
import signal

import rules
from outcome import Failed, Skipped
from pages import Block, Piece
from references import check_checkout_names
from scratch import Scratch

SERVER = re.compile(r"(build/)?scrim (view|serve|grid serve) ")
SHOWS_AN_ERROR = re.compile(r'^error: |"severity": "error"', re.MULTILINE)


def squeeze(text: str) -> str:
    """JSON without its layout."""
    return re.sub(r'("(?:\\.|[^"\\])*")|\s+', r"\1", text)


def compare(shown: str, printed: str) -> None:
    """In what a page shows, `...` stands for any text, and JSON may be laid out freely."""
    tidy = squeeze if shown.startswith("{") else str.strip
    pattern = ".*".join(re.escape(part) for part in tidy(shown).split("..."))
    if not re.fullmatch(pattern, tidy(printed), re.DOTALL):
        raise Failed(f"the page shows:\n{shown}\nbut it prints:\n{printed}")


def serve(scratch: Scratch, command: str) -> tuple[int, str]:
    """Runs a server until it has said where it is, and stops it as Ctrl-C would."""
    with scratch.start(f"exec {command}") as process:
        assert process.stdout
        greeting = process.stdout.readline()
        if "http://" not in greeting:
            raise Failed(f"it did not start: {greeting}")
        process.send_signal(signal.SIGINT)
        return process.wait(), greeting + process.stdout.read()


def execute(scratch: Scratch, command: str, lines: str = "") -> tuple[int, str]:
    try:
        rules.skip_by(rules.COMMANDS, command)
    except Skipped:
        check_checkout_names(command)
        raise
    return serve(scratch, command) if SERVER.match(command) else scratch.call(command, lines)


def run_command(scratch: Scratch, command: Piece) -> None:
    code, printed = execute(scratch, command.text)
    if code or re.search(r"^warning: ", printed, re.MULTILINE):
        raise Failed(f"exit code {code}, and it prints:\n{printed}")


def run_exchange(scratch: Scratch, command: str, transcript: str) -> None:
    """JSON-RPC: each `>` is a request and each `<` a line that comes back. A reply not shown must be a result."""
    requests, shown = [], []
    for turn in re.split(r"^> ", transcript, flags=re.MULTILINE)[1:]:
        request, *replies = re.split(r"^< ", turn, flags=re.MULTILINE)
        requests.append(squeeze(request) + "\n")
        try:
            shown += replies or [f'{{"jsonrpc":"2.0","id":{json.dumps(json.loads(request)["id"])},"result":...}}']
        except (ValueError, KeyError) as error:
            raise Failed(f"not a request: {request}") from error
    code, printed = execute(scratch, command, "".join(requests))
    if code or len(printed.splitlines()) != len(shown):
        raise Failed(f"exit code {code}, {len(shown)} replies expected, and it prints:\n{printed}")
    for wanted, line in zip(shown, printed.splitlines(), strict=True):
        compare(wanted, line)


def run_session(scratch: Scratch, session: Piece) -> None:
    """A command after `$`, and what it prints."""
    prompt, _, shown = session.text.partition("\n")
    if not prompt.startswith("$ "):
        raise Failed("a session starts with `$ `")
    if shown.startswith("> "):
        run_exchange(scratch, prompt[2:], shown)
        return
    code, printed = execute(scratch, prompt[2:])
    compare(shown, printed)
    if code != (1 if SHOWS_AN_ERROR.search(shown) else 0):
        raise Failed(f"exit code {code}")


def sessions(block: Block) -> list[Piece]:
    starts = sorted({0} | {prompt.start() for prompt in re.finditer(r"^\$ ", block.text, re.MULTILINE)})
    return [
        Piece(block.page, block.line + block.text.count("\n", 0, start), block.text[start:end])
        for start, end in zip(starts, [*starts[1:], None], strict=True)
    ]
