"""The solver's compiled core: null-window alpha-beta over a graph of chains.

Once every box on offer is taken, a position is a graph. Its *joints* are the boxes with three or
four free sides, and the outside. Its *edges* are the runs of two-sided boxes between them; a lone
free line is an edge of length 0. A move removes one edge and hands over its boxes:

- up to two, the opponent takes them all (a pair is opened in the middle);
- from three, the opponent may instead leave the last two (four of a loop), and so keep control.

A joint that is left with two edges becomes part of one. Positions that differ only in where their
chains lie are then the same graph, and share one entry of the table.

Every value is the mover's boxes minus the opponent's from here on. A search for `beta` returns a
lower bound if the value is at least `beta`, and otherwise an upper bound.
"""

from typing import Any

import numba
import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from doublecross.core.board import MAX_SIDE
from doublecross.env.jit import compiled_with

MAX_EDGES = 64  # one bit of a word each
UNKNOWN = 127
BUCKET = 4  # entries that share a line of the processor's cache
OUTSIDE = MAX_SIDE**2  # numbered after the boxes of the largest board

_LOOP = OUTSIDE + 1  # stands for both ends of a loop, which has no joint
_LONG = 3
_OVERRUN = 6

GRAPH = np.dtype(
    [
        ("alive", np.uint64),  # a bit for each edge
        ("key", np.uint64),  # two hashes: one is kept in the table,
        ("address", np.uint64),  # and one says where
        ("boxes", np.int64),
        ("touching", np.uint64, _LOOP + 1),  # each joint's edges, dead ones among them
        ("edges", np.uint32, MAX_EDGES),  # see `_edge`
        ("degree", np.uint8, _LOOP + 1),
    ],
    align=True,
)
FRAME = np.dtype([("graph", GRAPH), ("scratch", np.int64, _LOOP)], align=True)  # one for each ply
ENTRY = np.dtype(
    [
        ("key", np.uint64),
        ("edge", np.uint32),  # the move that proved `low`
        ("low", np.int8),
        ("high", np.int8),
        ("effort", np.uint8),  # about log2 of the work behind it; 0 in an unused entry
    ],
    align=True,
)

Graph = Any  # a record of GRAPH, which numba passes by reference
Bytes = NDArray[np.uint8]
Ints = NDArray[np.int64]

_word: Any = (
    np.int64
)  # numba compiles a function again for each type, or constant, that it is given

# Nothing here allocates, and counting references to the arrays would slow every call.
_lean = compiled_with(_nrt=False)


@_lean
def _edge(first: int, second: int, length: int) -> int:
    return min(first, second) << 16 | max(first, second) << 8 | length


@_lean
def _parts(edge: int) -> tuple[Any, Any, int]:
    """An edge's two joints and its length. Unsigned indices need no test for being negative."""
    return np.uint8(edge >> 16), np.uint8(edge >> 8), _word(edge & 255)


@_lean
def _bit(slot: Any) -> np.uint64:
    return np.uint64(1) << np.uint64(slot)


@_lean
def _without_lowest(bits: np.uint64) -> np.uint64:
    return bits & (bits - np.uint64(1))


@_lean
def _hashes(edge: int) -> tuple[np.uint64, np.uint64]:
    """A graph's hashes are the sums of its edges', so they do not depend on their order."""
    mixed = np.uint64(edge + 1) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ mixed >> np.uint64(32)) * np.uint64(0xD6E8FEB86659FD93)
    key = mixed ^ mixed >> np.uint64(29)
    return key, key * np.uint64(0xBF58476D1CE4E5B9) >> np.uint64(32)


@_lean
def _remove(graph: Graph, slot: Any) -> tuple[Any, Any, int]:
    key, address = _hashes(graph.edges[slot])
    graph.key -= key
    graph.address -= address
    graph.alive &= ~_bit(slot)
    return _parts(graph.edges[slot])


@_lean
def _add(graph: Graph, slot: Any, first: Any, second: Any, length: int) -> None:
    edge = _edge(_word(first), _word(second), length)
    if first == second == OUTSIDE and length < _LONG:
        # Two such short chains cancel: whoever is given one opens the other.
        others = graph.touching[OUTSIDE] & graph.alive
        while others:
            if graph.edges[trailing_zeros(others)] == edge:
                _remove(graph, trailing_zeros(others))
                graph.boxes -= 2 * length
                return
            others = _without_lowest(others)
    key, address = _hashes(edge)
    graph.key += key
    graph.address += address
    graph.alive |= _bit(slot)
    graph.touching[first] |= _bit(slot)
    graph.touching[second] |= _bit(slot)
    graph.edges[slot] = edge


@_lean
def _dissolve(graph: Graph, joint: Any) -> None:
    """Join the two edges at a box that is no longer a joint."""
    edges = graph.touching[joint] & graph.alive
    slot, rest = trailing_zeros(edges), _without_lowest(edges)
    a, b, length = _remove(graph, slot)
    if rest:
        c, d, more = _remove(graph, trailing_zeros(rest))
        _add(graph, slot, np.uint8(a ^ b ^ joint), np.uint8(c ^ d ^ joint), length + more + 1)
    else:
        _add(graph, slot, np.uint8(_LOOP), np.uint8(_LOOP), length + 1)


@_lean
def _loosen(graph: Graph, joint: Any) -> None:
    if joint < OUTSIDE:
        graph.degree[joint] -= 1
        if graph.degree[joint] == 2:
            _dissolve(graph, joint)


@_lean
def _open(graph: Graph, slot: Any) -> tuple[int, int]:
    """Make a move. Return the boxes that it hands over, and how many may be handed back."""
    first, second, given = _remove(graph, slot)
    returnable = 4 if first == _LOOP else 2 if given >= _LONG else 0
    if first == second and graph.degree[first] == 3:  # the joint falls too, and its third edge
        a, b, more = _remove(graph, trailing_zeros(graph.touching[first] & graph.alive))
        given += more + 1
        _loosen(graph, np.uint8(a ^ b ^ first))
    else:
        _loosen(graph, first)
        _loosen(graph, second)
    graph.boxes -= given
    return given, returnable


@_lean
def _dominated(graph: Graph, slot: Any) -> bool:
    """Whether another edge between the same joints is known to be at least as good a move.

    One more box in a long edge changes a value by one at most, so the shortest long edge is the
    best. The same holds among short chains that touch no joint, since they can never grow long.
    """
    edge = graph.edges[slot]
    first, second, length = _parts(edge)
    others = graph.touching[first] & graph.touching[second] & graph.alive & ~_bit(slot)
    while others:
        rival = trailing_zeros(others)
        other = graph.edges[rival]
        if other == edge and rival < slot:
            return True
        shorter = other < edge and other >> 8 == edge >> 8
        if shorter and (other & 255 >= _LONG or (first == OUTSIDE and length < _LONG)):
            return True
        others = _without_lowest(others)
    return False


@_lean
def _promise(graph: Graph, slot: Any) -> int:
    """Moves that give little, and that dissolve joints, settle a search soonest."""
    first, second, length = _parts(graph.edges[slot])
    dissolved = int(graph.degree[first] == 3) + int(graph.degree[second] == 3)
    return 500 + 3 * dissolved - 2 * length - 20 * (length >= _LONG)


@_lean
def _find(table: Any, graph: Graph) -> Any:
    """The graph's entry, or else the one in its bucket that would cost least to find again."""
    start = graph.address * np.uint64(BUCKET) & np.uint64(len(table) - 1)
    cheapest = start
    for offset in range(BUCKET):
        index = start + np.uint64(offset)
        if table[index].key == graph.key:
            return table[index]
        if table[index].effort < table[cheapest].effort:
            cheapest = index
    return table[cheapest]


_FRAMES, _TABLE = numba.from_dtype(FRAME)[::1], numba.from_dtype(ENTRY)[::1]
_INT = numba.int64


@compiled_with(_INT(_FRAMES, _TABLE, _INT[::1], _INT, _INT, _INT, _INT), _nrt=False)
def _search(
    frames: Any, table: Any, work: Ints, ply: int, given: int, returnable: int, beta: int
) -> int:
    """Bound the value of having `given` boxes to take, and then `frames[ply].graph` to play.

    `work[0]` counts down. Once it is negative the result means nothing, and nothing is stored.
    """
    none = _word(0)
    if returnable:
        bound = _search(frames, table, work, ply, given, none, beta)
        if bound >= beta:
            return bound
        net = given - 2 * returnable
        return max(bound, net - _search(frames, table, work, ply, none, none, 1 + net - beta))

    beta -= given
    graph, moves = frames[ply].graph, frames[ply].scratch
    beta += (beta + graph.boxes) & 1  # a value is odd if the boxes are
    if graph.boxes < beta:
        return int(given + graph.boxes)
    if -graph.boxes >= beta:
        return int(given - graph.boxes)
    entry, favourite = _find(table, graph), -1
    if entry.key == graph.key:
        if entry.low >= beta:
            return int(given + entry.low)
        if entry.high < beta:
            return int(given + entry.high)
        favourite = entry.edge
    work[0] -= 1
    started = work[0]
    if started < 0:
        return 0

    best, count, left = -graph.boxes, 0, graph.alive
    while left:
        slot = trailing_zeros(left)
        left = _without_lowest(left)
        first, _, length = _parts(graph.edges[slot])
        ceiling = (4 if first == _LOOP else 2) - length  # the opponent picks the better side
        ceiling -= (ceiling + graph.boxes) & 1
        if length >= _LONG and ceiling < beta:
            best = max(best, ceiling)
        elif not _dominated(graph, slot):
            promise = 999 if graph.edges[slot] == favourite else _promise(graph, slot)
            move, at = promise * MAX_EDGES + _word(slot), count
            while at and moves[at - 1] < move:
                moves[at] = moves[at - 1]
                at -= 1
            moves[at] = move
            count += 1

    slot = np.uint64(0)
    for at in range(count):
        slot = np.uint64(moves[at] % MAX_EDGES)
        frames[ply + 1].graph = graph
        handed, back = _open(frames[ply + 1].graph, slot)
        best = max(best, -_search(frames, table, work, ply + 1, handed, back, 1 - beta))
        if work[0] < 0:
            return 0
        if best >= beta:
            break

    entry = _find(table, graph)
    if entry.key != graph.key:
        entry.key, entry.edge, entry.effort = graph.key, 0, 1
        entry.low, entry.high = -graph.boxes, graph.boxes
    while (started - work[0]) >> entry.effort:
        entry.effort += 1
    if best >= beta:
        entry.low, entry.edge = best, graph.edges[slot]
    else:
        entry.high = best
    return int(given + best)


@_lean
def _lay_out(graph: Graph, ends: Bytes, drawn: int) -> int:
    """Make each free line but `drawn` an edge. Return how many boxes `drawn` closes."""
    graph.alive = graph.key = graph.address = np.uint64(0)
    for joint in range(_LOOP + 1):
        graph.touching[joint] = graph.degree[joint] = 0
    for slot in range(len(ends)):
        if slot != drawn:
            _add(graph, np.uint64(slot), ends[slot, 0], ends[slot, 1], _word(0))
            graph.degree[ends[slot, 0]] += 1
            graph.degree[ends[slot, 1]] += 1
    graph.degree[OUTSIDE] = 0
    graph.boxes = closed = 0
    for box in range(OUTSIDE):
        graph.boxes += graph.degree[box] > 0
        if drawn >= 0 and graph.degree[box] == 0:
            closed += box == ends[drawn, 0] or box == ends[drawn, 1]
    return closed


@_lean
def _reduce(graph: Graph, flags: Ints) -> tuple[int, int]:
    """Take every box on offer, and join up the rest. Return what `_open` does.

    The boxes on offer form trees. The mover can stop early only where a tree has a line that
    captures nothing. That hands back two boxes if the tree hangs from something, or else four.
    """
    has_spare_side, can_stop = 1, 2  # the second passes from box to box as they fall
    box: Any
    for box in range(OUTSIDE + 1):
        flags[box] = has_spare_side * (box == OUTSIDE or graph.degree[box] > 1)
    taken = returnable = 0
    for leaf in range(OUTSIDE):
        box = np.uint8(leaf)
        while graph.degree[box] == 1:
            a, b, _ = _remove(graph, trailing_zeros(graph.touching[box] & graph.alive))
            beyond = np.uint8(a ^ b ^ box)
            if flags[box] & can_stop or flags[box] & flags[beyond] & has_spare_side:
                flags[beyond] |= can_stop
            graph.degree[box] = flags[box] = 0
            taken += 1
            if beyond != OUTSIDE:
                graph.degree[beyond] -= 1
                if graph.degree[beyond] == 0:
                    taken += 1
                    returnable = 4 if flags[beyond] & can_stop else returnable
                    flags[beyond] = 0
            box = beyond
    graph.boxes -= taken
    for box in range(OUTSIDE + 1):
        if flags[box] & can_stop:
            returnable = 2
        if graph.degree[box] == 2:
            _dissolve(graph, np.uint8(box))
    return taken, returnable


@_lean
def _value(
    frames: Any, table: Any, work: Ints, ends: Bytes, slot: int, low: int, high: int, guess: int
) -> int:
    """The value of drawing a line, or at slot -1 of the position, held within `low` and `high`."""
    graph = frames[0].graph
    closed = _lay_out(graph, ends, slot)
    given, returnable = _reduce(graph, frames[0].scratch)
    moves_again = closed > 0 or slot < 0
    while low < high:
        beta = max(low + 1, min(guess, high))
        needed = beta - closed if moves_again else 1 - beta
        bound = _search(frames, table, work, _word(0), given, returnable, needed)
        if work[0] < 0:
            return UNKNOWN
        guess = closed + bound if moves_again else -bound
        if guess >= beta:
            low = min(guess, high)
        else:
            high = max(guess, low)
    return low


@_lean
def solve(
    frames: Any, table: Any, work: Ints, ends: Bytes, values: Ints, slack: int, wanted: int
) -> bool:
    """Fill in the `UNKNOWN` values. Return False if `work[0]` ran out; call again to go on.

    Args:
        ends: `[F, 2]`, each free line's two boxes.
        values: `[F + 1]`, each free line's value, and last the position's.
        slack: A line that is more than this below the best is given as this far below.
        wanted: Stop once this many best lines are found.
    """
    if values[-1] == UNKNOWN:
        most = _word(OUTSIDE)
        values[-1] = _value(frames, table, work, ends, _word(-1), -most, most, _word(0))
    best = values[-1]
    for slot in range(len(ends)):
        if work[0] < 0 or wanted == 0:
            break
        if values[slot] == UNKNOWN:
            values[slot] = _value(frames, table, work, ends, slot, best - slack, best, best)
        wanted -= values[slot] == best
    return bool(work[0] >= 0)


@_lean
def near_draw(frames: Any, table: Any, work: Ints, ends: Bytes, slot: int, lead: int) -> int:
    """The value of a line, or at slot -1 of the position, held within one box of a draw.

    That tells who wins, for a third of the work. It is `UNKNOWN` if `work[0]` ran out.
    """
    return _value(frames, table, work, ends, slot, -lead - 1, 1 - lead, 1 - lead)


@_lean
def solve_games(
    frames: Any,
    table: Any,
    work: Ints,
    ends: Bytes,
    wanted: NDArray[np.bool_],
    shares: NDArray[np.float64],
    lead: Ints,
    exact_lines: int,
    values: Ints,
) -> None:
    """Solve each game's positions from its end backwards, until its share of `work[0]` is spent.

    Args:
        ends: `[N, F, 2]`, the boxes of each game's last lines, in the order drawn.
        wanted: `[N, F]`, the moves before which to solve. Those not reached are cleared.
        lead: `[N, F]`, the mover's. Beyond `exact_lines` free lines, values are `near_draw`.
        values: `[N, F, F + 1]`, all `UNKNOWN`. Row `move` is filled from `move` on, as by `solve`.
    """
    left, shares_left, cleared_at = work[0], shares.sum(), work[0]
    for game in range(len(ends)):
        if cleared_at - left > len(table):  # costly old entries would crowd out the new ones
            for index in range(len(table)):
                table[index].key = table[index].effort = 0
            cleared_at = left
        share = max(1, int(left * shares[game] / max(shares_left, shares[game])))
        # Each line back costs a few times the last, so stop early and allow for an overrun.
        work[0] = limit = _OVERRUN * share
        for move in range(ends.shape[1] - 1, -1, -1):
            if wanted[game, move]:
                free, found = ends[game][move:], values[game][move][move:]
                if 2 * (limit - work[0]) >= share:
                    solved = False
                elif len(free) > exact_lines:
                    for slot in range(len(free)):
                        found[slot] = near_draw(frames, table, work, free, slot, lead[game, move])
                    solved = bool(work[0] >= 0)
                else:
                    slack = _word(2 * OUTSIDE)
                    solved = solve(frames, table, work, free, found, slack, _word(MAX_EDGES))
                wanted[game, move] = solved
        left -= limit - work[0]
        shares_left -= shares[game]
