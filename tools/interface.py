"""Fails if a promise of the public interface has been removed or changed; additions pass.

A promise is a line of the baseline: an exported symbol, a function's type, a struct's layout, a constant, a
command, a flag, a remote method or an op. Layouts are those of 64-bit Linux.
"""

import argparse
import json
import re
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
Node = dict[str, Any]
CLANG = ["clang", "-std=c11", f"-I{ROOT / 'include'}", "-x", "c", "-"]
HEADERS = "".join(f"#include <scrim/{path.name}>\n" for path in sorted((ROOT / "include/scrim").glob("*.h")))
# Whether these are built depends on the machine. Their functions are still promised by the headers.
UNCERTAIN_LIBRARIES = {"libscrim_modelica", "libscrim_python"}
# What moves with every addition.
MOVING_CONSTANT = re.compile(r"SCRIM_VERSION.*|.*_COUNT")
# Only the library makes these structs, and gives each by a pointer of its own, so they may grow at their ends.
GROWING = re.compile(
    r"scrim_(change|diagnostic|document_info|entity|extract_statistics|physics(?!_pose)\w*|playback|player_changes"
    r"|projection_info|proposal|replay_\w+|sim_event|sync|twin|value|world_\w+)"
)
PRESENT_SIZE = re.compile(r"present size (\w+) = (\d+)")
FIELD = re.compile(r"field (\w+)\..* at (\d+)")
HANDSHAKE = (
    b"GET /rpc?%s HTTP/1.1\r\nHost: 127.0.0.1:%s\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
    b"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n"
)


def run(*command: str | Path, given: str = "") -> str:
    return subprocess.run(command, input=given, stdout=subprocess.PIPE, text=True, check=True).stdout


def symbols(build: Path) -> Iterator[str]:
    for library in (build / "distribution").glob("*.so"):
        if library.stem not in UNCERTAIN_LIBRARIES:
            for name in run("nm", "-D", "--defined-only", "-j", library).split():
                yield f"symbol {name} in {library.stem}"


def type_of(node: Node) -> str:
    return re.sub(r"\(unnamed[^)]*\)", "{...}", node["type"]["qualType"])


def children(node: Node, kind: str) -> list[Node]:
    return [child for child in node.get("inner", []) if child["kind"] == kind]


def fields(record: Node, prefix: str = "") -> Iterator[tuple[str, str]]:
    """Each member's designator and type, with those of the unnamed structs and unions inside it."""
    nested = None
    for child in record.get("inner", []):
        if child["kind"] == "RecordDecl" and "name" not in child:
            nested = child
        elif child["kind"] == "FieldDecl":
            name = child.get("name")
            if name:
                yield prefix + name, type_of(child)
            if nested:
                element = "[0]" * type_of(child).count("[")
                yield from fields(nested, f"{prefix}{name}{element}." if name else prefix)
            nested = None


def declarations() -> Iterator[tuple[str, str | None]]:
    """Each promise's words, and the C expression that gives its number if it has one."""
    unit = json.loads(run(*CLANG, "-fsyntax-only", "-Xclang", "-ast-dump=json", given=HEADERS))
    for node in unit["inner"]:
        name, kind = node.get("name", ""), node["kind"]
        for constant in children(node, "EnumConstantDecl"):
            if constant["name"].startswith("SCRIM_") and not MOVING_CONSTANT.fullmatch(constant["name"]):
                yield f"constant {constant['name']} =", constant["name"]
        if not name.startswith("scrim_"):
            continue
        if kind in ("FunctionDecl", "TypedefDecl"):
            yield f"{'function' if kind == 'FunctionDecl' else 'type'} {name}: {type_of(node)}", None
        elif kind == "RecordDecl" and (members := dict(fields(node))):
            tag = f"{node['tagUsed']} {name}"
            if "struct_size" in members:
                yield f"present size {name} =", f"sizeof({tag})"
            elif not GROWING.fullmatch(name):
                yield f"size {name} =", f"sizeof({tag})"
            for member, spelling in members.items():
                yield f"field {name}.{member}: {spelling} at", f"offsetof({tag}, {member})"


def headers() -> Iterator[str]:
    program = ""
    for words, expression in declarations():
        if expression:
            program += f'printf("%s %lld\\n", "{words}", (long long)({expression}));\n'
        else:
            yield words
    with tempfile.TemporaryDirectory() as folder:
        run(*CLANG, "-o", f"{folder}/measure", given=f"{HEADERS}#include <stdio.h>\nint main(void) {{{program}}}")
        yield from run(f"{folder}/measure").splitlines()
    macros = run(*CLANG, "-E", "-dM", given=HEADERS)
    for name, parameters, body in re.findall(r"^#define (SCRIM_\w+)(\(.*?\))? (.+)$", macros, re.MULTILINE):
        if not MOVING_CONSTANT.fullmatch(name) and not name.endswith("_"):
            yield f"macro {name}{parameters}" if parameters else f"macro {name} = {body}"


def command_line(build: Path) -> Iterator[str]:
    for row in run(ROOT / "tools/manual/commands", build / "scrim").splitlines():
        kind, name, *rest = row.split("\t")
        if kind == "command":
            yield f"command {name}"
        elif kind == "flag":
            yield from (f"flag {name} {flag}{' VALUE' if rest[2] else ''}" for flag in rest[:2] if flag)


def parameter(owner: str, schema: Node) -> Iterator[str]:
    yield f"{owner}: {schema.get('type', 'choice')}"
    yield from (f"{owner} may be {choice}" for choice in schema.get("enum", []))
    for op in schema.get("items", {}).get("oneOf", []):
        name = op["properties"].pop("op")["enum"][0]
        yield f"op {name} requires ({', '.join(sorted(op['required']))})"
        for argument, inner in op["properties"].items():
            yield from parameter(f"op {name} {argument}", inner)


def ask_server(build: Path, request: bytes) -> bytes:
    """The reply to a short request over the WebSocket of a `scrim serve` on an empty folder."""
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen([build / "scrim", "serve", folder, "-q", "--no-open"], stdout=subprocess.PIPE) as server,
    ):
        try:
            address = server.stdout and re.search(rb"127.0.0.1:(\d+)/#(token=\w+)", server.stdout.readline())
            if not address:
                sys.exit("scrim serve printed no address")
            with socket.create_connection(("127.0.0.1", int(address[1])), timeout=60) as link:
                link.sendall(HANDSHAKE % (address[2], address[1]))
                stream = link.makefile("rb")
                while stream.readline().strip():
                    pass
                link.sendall(bytes([0x81, 0x80 | len(request), 0, 0, 0, 0]) + request)
                while True:  # notifications may come first
                    size = stream.read(2)[1]
                    message = stream.read(size if size < 126 else int.from_bytes(stream.read(2 if size == 126 else 8)))
                    if "id" in json.loads(message):
                        return message
        finally:
            server.terminate()


def methods(build: Path) -> Iterator[str]:
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "rpc.discover"})
    replies = run(build / "scrim", "edit", given=request + "\n"), ask_server(build, request.encode())
    for method in (method for reply in replies for method in json.loads(reply)["result"]["methods"]):
        required = sorted(given["name"] for given in method["params"] if given["required"])
        yield f"method {method['name']} requires ({', '.join(required)})"
        for given in method["params"]:
            yield from parameter(f"method {method['name']} {given['name']}", given["schema"])


def in_old_padding(promised: set[str], added: set[str]) -> set[str]:
    """New fields that an older program's `struct_size` covers, though it left anything there."""
    sizes = {size[1]: int(size[2]) for size in map(PRESENT_SIZE.fullmatch, promised) if size}
    return {field[0] for field in map(FIELD.fullmatch, added) if field and int(field[2]) < sizes.get(field[1], 0)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder with the target `distribution` built")
    parser.add_argument("baseline", type=Path)
    parser.add_argument("--renew", action="store_true", help="write the baseline from the build")
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    now = {*symbols(build), *headers(), *command_line(build), *methods(build)}
    if arguments.renew:
        arguments.baseline.write_text("".join(f"{line}\n" for line in sorted(now)))
    promised = set(arguments.baseline.read_text().splitlines())
    broken, added = {line for line in promised - now if not PRESENT_SIZE.fullmatch(line)}, now - promised
    misplaced = in_old_padding(promised, added)
    for line in sorted(misplaced):
        print(f"{line}: a new field must start past the struct's old size")
    for line in sorted(broken | added) if broken else []:
        print("-" if line in broken else "+", line)
    print(f"{len(promised)} promises: {len(broken)} removed or changed, {len(added)} not yet in the baseline.")
    if broken or added:
        print("If that is meant, `make renew-interface` records it.")
    return 1 if broken or misplaced else 0


if __name__ == "__main__":
    sys.exit(main())
