"""Random multi-layer stages that use every kind of arc, small enough that arcs often meet."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, field

NAMES = "ABCD"
FEATURES = ("references", "payload", "inherits", "specializes", "variants", "relocates", "sublayers", "instances")


@dataclass
class Block:
    """A layer, prim, variant set or variant. Any line of metadata and any member can be removed on its own."""

    head: str
    metadata: list[str] = field(default_factory=list)
    members: list["Block | str"] = field(default_factory=list)

    def lines(self) -> list[str]:
        inner = [line for m in self.members for line in ([m] if isinstance(m, str) else m.lines())]
        metadata = " ".join(f"{line};" for line in self.metadata)
        if self.head.startswith("#"):
            return [self.head, f"({metadata})", *inner]
        return [f"{self.head} ({metadata}) {{" if metadata else f"{self.head} {{", *(f"  {i}" for i in inner), "}"]

    def blocks(self) -> Iterator["Block"]:
        yield self
        for member in self.members:
            if isinstance(member, Block):
                yield from member.blocks()


Files = dict[str, Block]


class Maker:
    def __init__(self, seed: str) -> None:
        self.random = random.Random(seed)
        self.features = set(self.random.sample(FEATURES, self.random.randint(2, len(FEATURES))))
        self.density = self.random.uniform(0.08, 0.25)
        self.names = [f"{name}.usda" for name in ["root", "one", "two", "three"][: self.random.randint(2, 4)]]
        self.paths = {name: self.tree("", 0) for name in self.names}
        self.serial = 0

    def chance(self, feature: str, share: float) -> bool:
        return feature in self.features and self.random.random() < share

    def tree(self, parent: str, depth: int) -> list[str]:
        count = self.random.choice([(2, 3, 3, 4), (0, 1, 1, 2), (0, 0, 1), (0,)][depth])
        children = [f"{parent}/{name}" for name in self.random.sample(NAMES, count)]
        return [path for child in children for path in [child, *self.tree(child, depth + 1)]]

    def target(self, layer: str, away_from: str = "") -> str:
        """Mostly a root prim, a sibling or another prim that is there; rarely one that makes a cycle."""
        known = self.paths[layer]
        if self.random.random() < 0.1:
            return f"{self.random.choice(known)}/{self.random.choice(NAMES)}"
        if away_from and self.random.random() < 0.95:
            known = [p for p in known if not (p.startswith(away_from) or away_from.startswith(p))] or known
        parent = self.random.choice(["", "", away_from.rpartition("/")[0], None])
        return self.random.choice([p for p in known if p.rpartition("/")[0] == parent] or known)

    def other_layer(self, layer: str) -> str:
        later = self.names[self.names.index(layer) + 1 :]
        return self.random.choice(later) if later else self.random.choice(self.names + [""] * 30)

    def offset(self) -> str:
        return self.random.choice(["", "", "", " (offset = 10)", " (offset = -3; scale = 2)", " (scale = 0.5)"])

    def reference(self, layer: str, path: str) -> str:
        other = self.other_layer(layer) if self.random.random() < 0.8 else ""
        if not other:
            return f"<{self.target(layer, path)}>{self.offset()}"
        asset = '@`"${FILE}.usda"`@' if self.random.random() < 0.03 else f"@./{other}@"
        return asset + (f"<{self.target(other)}>" if self.random.random() < 0.8 else "") + self.offset()

    def listed(self, name: str, items: list[str]) -> str:
        edit = self.random.choice(["", "prepend ", "prepend ", "prepend ", "append ", "append ", "add ", "delete "])
        return f"{edit}{name} = [{', '.join(dict.fromkeys(items))}]"

    def arcs(self, layer: str, path: str) -> list[str]:
        lines = []
        for name, share in (("references", 1.5), ("payload", 0.5), ("inherits", 1), ("specializes", 0.7)):
            if self.chance(name, self.density * share):
                classes = name in ("inherits", "specializes")
                count = self.random.choice([1, 1, 1, 2])
                items = [
                    f"<{self.target(layer, path)}>" if classes else self.reference(layer, path) for _ in range(count)
                ]
                lines.append(self.listed(name, items))
        if self.chance("variants", 0.35):
            sets = self.random.sample("uv", self.random.randint(1, 2))
            lines.append("variants = {" + "; ".join(f'string {s} = "{self.random.choice("xy")}"' for s in sets) + "}")
        if self.chance("instances", 0.4 if lines else 0.1):
            lines.append(f"instanceable = {self.random.choice(['true'] * 5 + ['false'])}")
        if self.random.random() < 0.02:
            lines.append(f"active = {self.random.choice(['true', 'false'])}")
        return lines

    def properties(self, layer: str) -> list["Block | str"]:
        self.serial += 1
        n = self.serial
        choices = [
            f"double a = {n}",
            f"double b = {n}",
            f"double b.timeSamples = {{0: {n}, 8: {n + 100}}}",
            "double b = None",
            f"timecode t = {n}",
            self.listed("rel r", [f"<{self.target(layer)}>"]),
            self.listed("double a.connect", [f"<{self.target(layer)}.b>"]),
            'reorder nameChildren = ["' + '", "'.join(self.random.sample(NAMES, 2)) + '"]',
        ]
        return [*self.random.sample(choices, self.random.randint(0, 2))]

    def fill(self, block: Block, layer: str, path: str, children: list[str], nesting: int) -> Block:
        block.metadata += self.arcs(layer, path)
        block.members += self.properties(layer)
        block.members += [self.prim(layer, child, nesting) for child in children]
        if nesting < 2 and self.chance("variants", self.density):
            sets = self.random.sample("uv", self.random.choice([1, 1, 2]))
            block.metadata.append(self.listed("variantSets", [f'"{name}"' for name in sets]))
            for name in sets:
                variants: list[Block | str] = []
                for choice in "xy":
                    inside = [f"{path}/{child}" for child in self.random.sample(NAMES, self.random.randint(0, 1))]
                    variants.append(self.fill(Block(f'"{choice}"'), layer, path, inside, nesting + 1))
                block.members.append(Block(f'variantSet "{name}" =', members=variants))
        return block

    def children(self, layer: str, path: str) -> list[str]:
        return [p for p in self.paths[layer] if p.rpartition("/")[0] == path]

    def prim(self, layer: str, path: str, nesting: int) -> Block:
        specifier = self.random.choice(["def", "def", "def Xform", "def Scope", "over", "class"])
        children = self.children(layer, path) if not nesting or self.random.random() < 0.5 else []
        return self.fill(Block(f'{specifier} "{path[-1]}"'), layer, path, children, nesting)

    def relocation(self, layer: str) -> tuple[str, str]:
        parent = self.target(layer)
        source = "/".join([parent, *self.random.choices(NAMES, k=self.random.choice([1, 1, 1, 2]))])
        home = self.random.choice([parent, parent, source.rpartition("/")[0], self.target(layer), ""])
        return source, f"{home}/{self.random.choice(NAMES + 'EE')}" if self.random.random() < 0.9 else ""

    def layer(self, name: str) -> Block:
        block = Block("#usda 1.0", [f'defaultPrim = "{self.paths[name][0][1:]}"'])
        if self.chance("sublayers", 0.4) and (other := self.other_layer(name)):
            block.metadata.append(f"subLayers = [@./{other}@{self.offset()}]")
        if self.chance("relocates", 0.6):
            moves = dict(self.relocation(name) for _ in range(self.random.randint(1, 3)))
            block.metadata.append("relocates = {" + ", ".join(f"<{a}>: <{b}>" for a, b in moves.items()) + "}")
        if self.random.random() < 0.15:
            block.metadata.append(f"timeCodesPerSecond = {self.random.choice([12, 48])}")
        if self.random.random() < 0.3:
            block.metadata.append(f'expressionVariables = {{string FILE = "{self.names[-1][:-5]}"}}')
        block.members += [self.prim(name, path, 0) for path in self.children(name, "")]
        return block


def make(seed: str) -> Files:
    """The layers of one stage, by file name. The first is the root."""
    maker = Maker(seed)
    return {name: maker.layer(name) for name in maker.names}
