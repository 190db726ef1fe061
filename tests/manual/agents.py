"""MCP: a client's configuration, and calls of tools."""

import json
import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from subprocess import Popen

from commands import compare
from outcome import Failed
from pages import Piece
from scratch import Scratch

HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "manual", "version": "1"}}


def send(server: Popen[str], message: dict[str, object]) -> None:
    print(json.dumps({"jsonrpc": "2.0"} | message), file=server.stdin, flush=True)


def ask(server: Popen[str], method: str, params: object) -> dict[str, object]:
    assert server.stdout
    try:
        send(server, {"id": 1, "method": method, "params": params})
    except BrokenPipeError as error:
        raise Failed(f"the server ended: {server.stdout.read()}") from error
    line = server.stdout.readline()
    result: dict[str, object] | None = json.loads(line).get("result") if line.startswith("{") else None
    if result is None or result.get("isError"):
        raise Failed(f"{method} {json.dumps(params)} gives: {line}")
    return result


@contextmanager
def connect(scratch: Scratch, command: str) -> Iterator[Popen[str]]:
    with scratch.start(command) as server:
        ask(server, "initialize", HELLO)
        send(server, {"method": "notifications/initialized"})
        yield server


def values(text: str) -> Iterator[tuple[str, str, str]]:
    """Each object that a line starts: the word before it, its JSON, and what follows it on its last line."""
    start = re.compile(r"\s*(\w*)\s*")
    while text.strip():
        word = start.match(text)
        assert word
        try:
            end = json.JSONDecoder().raw_decode(text, word.end())[1]
        except ValueError as error:
            raise Failed(f"not JSON: {error}") from error
        remark, _, rest = text[end:].partition("\n")
        yield word[1], text[word.end() : end], remark.strip()
        text = rest


def run_configurations(scratch: Scratch, block: Piece) -> None:
    """Each must start a server that lists its tools, while an editor runs on the project."""
    text = block.text.replace("/path/to/scrim", "scrim").replace("/path/to/project", f"{scratch.folder}/project")
    with scratch.start("exec scrim serve project") as editor:
        assert editor.stdout
        editor.stdout.readline()
        for _, configuration, _ in values(text):
            entry = json.loads(configuration)["mcpServers"]["scrim"]
            with connect(scratch, shlex.join([entry["command"], *entry["args"]])) as server:
                ask(server, "tools/list", {})


def run_calls(scratch: Scratch, block: Piece) -> None:
    """A call is a tool's name and its arguments, and then perhaps `->` and its result, or a remark."""
    with connect(scratch, "scrim mcp") as server:
        for tool, arguments, remark in values(block.text):
            result = ask(server, "tools/call", {"name": tool, "arguments": json.loads(arguments)})
            if remark.startswith("->"):
                compare(remark[2:].strip(), json.dumps(result["structuredContent"]))
