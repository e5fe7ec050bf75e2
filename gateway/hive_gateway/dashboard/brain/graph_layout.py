"""Lays out a node with its neighbours: those that point at it on one side, those that it points at on the other."""

import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

MOST_A_SIDE = 20
_HEIGHT, _ROW, _PADDING, _LETTER = 44, 52, 24, 7.6

Json = dict[str, Any]


@dataclass(frozen=True)
class Neighbour:
    node: Json
    relations: str


@dataclass(frozen=True)
class Box:
    node: Json
    caption: str
    x: float
    y: float
    width: int
    height: int = _HEIGHT

    @property
    def middle(self) -> float:
        return self.y + self.height / 2

    def fitted(self, text: str) -> str:
        """SVG does not clip text with an ellipsis, so it is cut by an estimate of its width."""
        widths = accumulate(_LETTER * _breadth(letter) for letter in text)
        fitting = sum(width <= self.width - _PADDING for width in widths)
        return text if fitting == len(text) else f"{text[: fitting - 1].rstrip()}…"


@dataclass(frozen=True)
class Drawing:
    width: int
    height: int
    boxes: list[Box]
    arrows: list[str]
    """SVG paths."""


@dataclass(frozen=True)
class Neighbourhood:
    centre: Json
    incoming: list[Neighbour]
    outgoing: list[Neighbour]

    @classmethod
    def of(cls, graph: Json) -> "Neighbourhood":
        centre = graph["nodes"][0]

        def side(near: str, far: str) -> list[Neighbour]:
            relations = defaultdict(list)
            for edge in graph["edges"]:
                if edge[near] == centre["id"]:
                    relations[edge[far]].append(edge["relation"])
            nodes = (node for node in graph["nodes"] if node["id"] in relations)
            return [Neighbour(node, ", ".join(dict.fromkeys(relations[node["id"]]))) for node in nodes]

        return cls(centre, side("target", "source"), side("source", "target"))

    @property
    def undrawn(self) -> list[Neighbour]:
        return self.incoming[MOST_A_SIDE:] + self.outgoing[MOST_A_SIDE:]

    def wide(self) -> Drawing:
        height = _ROW * min(max(len(self.incoming), len(self.outgoing), 1), MOST_A_SIDE)

        def centred(side: list[Neighbour], x: int) -> list[Box]:
            return _column(side, x, (height - _ROW * min(len(side), MOST_A_SIDE)) / 2, 240)

        centre = Box(self.centre, self.centre["type"], 340, (height - _HEIGHT) / 2, 240)
        left, right = centred(self.incoming, 2), centred(self.outgoing, 678)
        arrows = [f"M242 {box.middle}C290 {box.middle} 280 {centre.middle} 326 {centre.middle}H338" for box in left]
        arrows += [f"M580 {centre.middle}C630 {centre.middle} 620 {box.middle} 664 {box.middle}H676" for box in right]
        return Drawing(920, height, [*left, centre, *right], arrows)

    def narrow(self) -> Drawing:
        above = _column(self.incoming, 44, 0, 264)
        centre = Box(self.centre, self.centre["type"], 2, len(above) * _ROW + 16, 306)
        below = _column(self.outgoing, 44, centre.y + _ROW + 8, 264)
        arrows = [f"M44 {box.middle}H30q-10 0 -10 10V{centre.y - 2}" for box in above]
        arrows += [f"M20 {centre.y + _HEIGHT}V{box.middle - 10}q0 10 10 10H42" for box in below]
        return Drawing(310, (len(above) + len(below) + 1) * _ROW + 24, [*above, centre, *below], arrows)


def _column(side: list[Neighbour], x: int, top: float, width: int) -> list[Box]:
    return [Box(one.node, one.relations, x, top + 4 + row * _ROW, width) for row, one in enumerate(side[:MOST_A_SIDE])]


def _breadth(letter: str) -> float:
    return 1.9 if unicodedata.east_asian_width(letter) in "WF" else 1.3 if letter.isupper() else 1
