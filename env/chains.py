"""The chains and loops of a position, as a player would point them out."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from doublecross.core.board import Board


@dataclass(frozen=True)
class Chain:
    """Boxes with at most two free sides, joined by free lines.

    Attributes:
        boxes: In order, from one end to the other.
        open: Whether its boxes can be taken now.
    """

    boxes: tuple[int, ...]
    loop: bool
    open: bool


def free_sides(board: Board, lines: NDArray[np.uint8]) -> NDArray[np.int64]:
    """`[..., B]`: how many of each box's sides are free, given `[..., L]` lines."""
    sides: NDArray[np.int64] = 4 - lines[..., board.box_lines].sum(axis=-1, dtype=np.int64)
    return sides


def find_chains(board: Board, lines: NDArray[np.uint8]) -> list[Chain]:
    """Every chain and loop, longest first."""
    sides = free_sides(board, lines).tolist()
    links: dict[int, list[int]] = {box: [] for box, free in enumerate(sides) if free in (1, 2)}
    for a, b in board.line_boxes[lines == 0].tolist():
        if a in links and b in links:
            links[a].append(b)
            links[b].append(a)

    chains: list[Chain] = []
    seen: set[int] = set()
    for start in sorted(links, key=lambda box: len(links[box])):  # ends first: the rest are loops
        boxes, ahead = [], [] if start in seen else [start]
        while ahead:
            boxes.append(ahead[0])
            seen.add(ahead[0])
            ahead = [box for box in links[ahead[0]] if box not in seen]
        if boxes:
            is_open = any(sides[box] == 1 for box in boxes)
            chains.append(Chain(tuple(boxes), loop=len(links[start]) == 2, open=is_open))
    return sorted(chains, key=lambda chain: (-len(chain.boxes), chain.boxes))
