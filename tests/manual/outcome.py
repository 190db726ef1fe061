"""What can become of an example."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from pages import Piece

SomePiece = TypeVar("SomePiece", bound=Piece)


class Failed(Exception):
    pass


class Skipped(Exception):
    """Its text is the reason that a rule gives."""


@dataclass(frozen=True)
class Outcome:
    piece: Piece
    kind: str
    failure: str = ""
    skipped: str = ""


def attempt(kind: str, piece: SomePiece, check: Callable[[SomePiece], None]) -> Outcome:
    try:
        check(piece)
    except Failed as failure:
        return Outcome(piece, kind, failure=str(failure))
    except Skipped as reason:
        return Outcome(piece, kind, skipped=str(reason))
    return Outcome(piece, kind)
