"""What the `joint-graph` network sees of a position: the graph that decides who gets control.

A *joint* is a box with one, three or four free sides. A *chain* here is a run of two-sided boxes
between joints or the border, with all its lines; a lone line is a chain of length 0. Every free
line is in exactly one chain, and positions with the same graph have the same value.

This is the one definition, in torch so that it is exported inside the model. Stored weights depend
on every detail. A chain has the row of its lowest line, and a joint the row of its box; nothing
links to the other rows.

Shapes: N positions, B boxes, L lines.
"""

from typing import Generic, NamedTuple, TypeVar

import torch
from torch import Tensor

from doublecross.agents.network.features.geometry import Geometry, exactly, odd
from doublecross.agents.network.features.links import DenseLinks, Links

T = TypeVar("T")


class ChainColumns(NamedTuple, Generic[T]):
    """A chain's features. Each of its ends is at the border, or at a joint with 1, 3 or 4 sides."""

    length_0: T
    length_1: T
    length_2: T
    length_3: T
    length_4: T
    longer: T
    length: T
    loop: T
    long: T
    one_border_end: T
    two_border_ends: T
    one_open_end: T
    two_open_ends: T
    one_three_way_end: T
    two_three_way_ends: T
    one_four_way_end: T
    two_four_way_ends: T
    ends_meet: T  # at one joint
    double_deal: T
    gives_fewest: T
    has_twin: T  # another chain between the same two joints
    triangles: T
    squares: T


class Totals(NamedTuple, Generic[T]):
    """The first features of a whole position. A *lone* chain runs from border to border."""

    free_lines: T
    safe_lines: T
    any_safe: T
    any_open: T
    long_chains: T
    loops: T
    singles: T
    pairs: T
    unclaimed: T
    lead: T
    any_double_deal: T
    spare_lines: T  # free lines less unclaimed boxes
    joints: T
    controlled_value: T  # of the long chains and loops, to a player who keeps control throughout
    lone_long_chains: T
    close_lead: T


class Parities(NamedTuple, Generic[T]):
    """The other features of a whole position: 1 if this count is odd, and -1 if it is even."""

    turns: T
    turns_and_longs: T
    turns_longs_and_shorts: T
    turns_longs_and_loops: T
    safe_and_shorts: T
    loops: T
    unclaimed: T
    safe_lines: T
    lone_singles: T
    lone_pairs: T


class JointColumns(NamedTuple, Generic[T]):
    one_free_side: T
    three_free_sides: T
    four_free_sides: T


class KindColumns(NamedTuple, Generic[T]):
    """What a free line is to its chain. Lines of one chain and one kind are the same move."""

    captures: T
    inner: T
    end: T


CHAIN_FEATURES = len(ChainColumns._fields)
JOINT_FEATURES = len(JointColumns._fields)
GLOBAL_FEATURES = len(Totals._fields) + len(Parities._fields)
LINE_KINDS = len(KindColumns._fields)

# The number of each column, by its name.
CHAIN = ChainColumns(*range(CHAIN_FEATURES))
JOINT = JointColumns(*range(JOINT_FEATURES))
TOTAL = Totals(*range(len(Totals._fields)))
PARITY = Parities(*range(len(TOTAL), GLOBAL_FEATURES))
KIND = KindColumns(*range(LINE_KINDS))


class JointFeatures(NamedTuple):
    """The leading dimensions, `...`, depend on the device, and may hold rows that are not used."""

    chains: Tensor  # [..., CHAIN_FEATURES]
    joints: Tensor  # [..., JOINT_FEATURES]
    overall: Tensor  # [..., GLOBAL_FEATURES]
    ends: Links  # from each chain to the joints at its ends
    position: Links  # from each chain to its row of `overall`
    chain_of: Links  # from each line to its chain
    kinds: Tensor  # [..., LINE_KINDS], a row for each line
    free: Tensor  # [N, L]

    def per_line(self, by_kind: Tensor) -> Tensor:
        """`[N, L]`: each line's number, from its chain's `[..., LINE_KINDS]`."""
        of_chain = self.chain_of.spread(by_kind.float(), torch.zeros_like(self.kinds))
        return (of_chain * self.kinds).sum(-1).view_as(self.free)

    def per_position(self, numbers: Tensor) -> Tensor:
        """`[N]`, from one number for each row of `overall`."""
        return numbers.flatten()[: self.free.shape[0]]


def describe_joints(tables: Geometry, lines: Tensor, lead: Tensor) -> JointFeatures:
    """The features of `lines` `[N, L]` and `lead` `[N]`, both float32.

    Every count is a small integer, which float32 holds exactly, so all runtimes agree on each
    comparison.
    """
    free = 1 - lines
    sides = free @ tables.incidence
    joints = torch.stack([exactly(sides, count) for count in (1, 3, 4)], dim=2)
    two, touches = exactly(sides, 2), tables.incidence * free[:, :, None]
    chain_of = _chains(touches * two[:, None], free, tables)
    members = chain_of.transpose(1, 2)
    is_chain = members.sum(2).clamp(max=1)

    thirds = two @ tables.incidence.T * free
    captures = (joints[:, :, JOINT.one_free_side] @ tables.incidence.T * free).clamp(max=1)
    inner = exactly(thirds, 2)
    kinds = torch.stack([*KindColumns(captures, inner, end=free - captures - inner)], dim=2)

    ends = members @ (touches * joints.sum(2)[:, None])
    sums = members @ torch.stack([thirds / 2, free * tables.border], dim=2)
    length, to_border = sums.unbind(2)
    open_ends, to_three, to_four = (ends @ joints).unbind(2)
    lengths = [exactly(length, count) * is_chain for count in range(5)]
    long = (length - 2).clamp(0, 1)
    loop = is_chain * exactly(to_border + ends.sum(2), 0)
    closed = is_chain * exactly(open_ends, 0) - loop
    opened = open_ends.clamp(max=1)
    double_deal = opened * exactly(length, open_ends)
    given = closed * length
    least = (given + 99 * exactly(given, 0)).amin(1, keepdim=True)

    chains = ChainColumns(
        length_0=lengths[0],
        length_1=lengths[1],
        length_2=lengths[2],
        length_3=lengths[3],
        length_4=lengths[4],
        longer=(length - 4).clamp(0, 1),
        length=length / 8,
        loop=loop,
        long=long,
        one_border_end=exactly(to_border, 1),
        two_border_ends=exactly(to_border, 2),
        one_open_end=exactly(open_ends, 1),
        two_open_ends=exactly(open_ends, 2),
        one_three_way_end=exactly(to_three, 1),
        two_three_way_ends=exactly(to_three, 2),
        one_four_way_end=exactly(to_four, 1),
        two_four_way_ends=exactly(to_four, 2),
        ends_meet=exactly(ends, 2).sum(2),
        double_deal=double_deal,
        gives_fewest=exactly(given, least),
        **_cycles(exactly(ends, 1), tables.identity),
    )

    free_lines, unclaimed, loops = free.sum(1), sides.clamp(max=1).sum(1), loop.sum(1)
    safe, singles, pairs, longs = ((closed * kind).sum(1) for kind in (*lengths[:3], long))
    alone = exactly(to_border, 2)
    controlled = (closed * long * (length - 4) + loop * (length - 8)).sum(1)
    totals = Totals(
        free_lines=free_lines / 32,
        safe_lines=safe / 8,
        any_safe=safe.clamp(max=1),
        any_open=opened.amax(1),
        long_chains=longs / 2,
        loops=loops,
        singles=singles / 4,
        pairs=pairs / 4,
        unclaimed=unclaimed / 16,
        lead=lead / 8,
        any_double_deal=double_deal.amax(1),
        spare_lines=(free_lines - unclaimed) / 8,
        joints=joints.sum((1, 2)) / 8,
        controlled_value=controlled / 8,
        lone_long_chains=(alone * long).sum(1) / 2,
        close_lead=lead.clamp(-2, 2) / 2,
    )
    # The long chain rule: control goes by the parity of the turns left plus the long chains.
    turns, shorts = free_lines + unclaimed, singles + pairs
    counts = Parities(
        turns=turns,
        turns_and_longs=turns + longs,
        turns_longs_and_shorts=turns + longs + shorts,
        turns_longs_and_loops=turns + longs + loops,
        safe_and_shorts=safe + shorts,
        loops=loops,
        unclaimed=unclaimed,
        safe_lines=safe,
        lone_singles=(alone * chains.length_1).sum(1),
        lone_pairs=(alone * chains.length_2).sum(1),
    )
    overall = [*totals, *(2 * odd(count) - 1 for count in counts)]

    return JointFeatures(
        chains=torch.stack([*chains], dim=2),
        joints=joints,
        overall=torch.stack(overall, dim=1)[:, None],
        ends=DenseLinks(ends),
        position=DenseLinks(is_chain[:, :, None]),
        chain_of=DenseLinks(chain_of),
        kinds=kinds,
        free=free,
    )


def _chains(runs_through: Tensor, free: Tensor, tables: Geometry) -> Tensor:
    """`[N, L, L]`: for each free line, 1 at the lowest line of its chain.

    Args:
        runs_through: `[N, L, B]`, 1 where a free line is a side of a two-sided box.
    """
    same_boxes = runs_through.transpose(1, 2) @ runs_through
    for _ in range((tables.board.num_boxes - 1).bit_length()):  # each squaring doubles the reach
        same_boxes = (same_boxes @ same_boxes).clamp(max=1)
    number = torch.arange(tables.board.num_lines, dtype=free.dtype, device=free.device)
    same = (runs_through @ same_boxes @ runs_through.transpose(1, 2)).clamp(max=1)
    lowest = torch.where(same > 0, number, number[:, None]).amin(2, keepdim=True)
    return exactly(lowest, number) * free[:, :, None]


def _cycles(ends: Tensor, identity: Tensor) -> dict[str, Tensor]:
    """`[N, L]` each: the cycles of two, three and four chains that a chain lies on, up to 1, 2, 2.

    Cycles become loops, and messages between neighbours cannot tell them from paths.

    Args:
        ends: `[N, L, B]`, 1 where a chain has one of its ends.
    """
    one_step = ends.transpose(1, 2) @ ends * (1 - identity)
    two_steps = one_step @ one_step

    def across(walks: Tensor) -> Tensor:
        """How many of these walks lead from one end of each chain to the other."""
        return (ends @ (walks * (1 - identity)) * ends).sum(2) / 2

    direct = across(one_step)
    there_and_back = (ends @ (two_steps * identity)).sum(2)
    squares = across(two_steps @ one_step) - direct * (there_and_back - direct * direct)
    return {
        "has_twin": (direct - 1).clamp(0, 1),
        "triangles": across(two_steps).clamp(max=2),
        "squares": squares.clamp(max=2),
    }
