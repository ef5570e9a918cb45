"""What the `chain-graph` network sees of a position: boxes, the chains that they form, and lines.

This is the one definition of the features. It is written in torch so that it is exported inside
the model, and a server hands over raw lines. Stored weights depend on every detail: a change here
needs a new architecture, with these features kept for the bots that use them.

Shapes: N positions, B boxes, L lines.
"""

from typing import Generic, NamedTuple, TypeVar

import torch
from torch import Tensor

from doublecross.agents.network.features.geometry import Geometry, exactly, odd

T = TypeVar("T")


class BoxColumns(NamedTuple, Generic[T]):
    """A box's features. All but the first five describe its chain, and are 0 if it is in none."""

    one_free_side: T
    two_free_sides: T
    three_free_sides: T
    four_free_sides: T
    free_border_sides: T
    in_single: T
    in_pair: T
    in_triple: T
    in_quad: T
    length: T
    in_loop: T
    half_open: T
    both_open: T
    border_ends: T
    in_long: T
    inner: T  # the chain goes on at both of its free sides


class LineColumns(NamedTuple, Generic[T]):
    captures: T
    captures_two: T
    safe: T
    border: T
    boxes_given: T
    gives_one: T
    gives_two: T
    gives_fewest: T
    double_deals: T
    splits_pair: T


class OverallColumns(NamedTuple, Generic[T]):
    free_lines: T
    safe_lines: T
    any_safe: T
    any_capture: T
    long_chains: T
    loops: T
    short_chains: T
    unclaimed: T
    lead: T
    odd_free_lines: T
    odd_safe_lines: T
    odd_long_chains: T
    odd_short_chains: T
    any_double_deal: T


BOX_FEATURES = len(BoxColumns._fields)
LINE_FEATURES = len(LineColumns._fields)
GLOBAL_FEATURES = len(OverallColumns._fields)

# The number of each column, by its name.
BOX = BoxColumns(*range(BOX_FEATURES))
LINE = LineColumns(*range(LINE_FEATURES))
OVERALL = OverallColumns(*range(GLOBAL_FEATURES))


class Features(NamedTuple):
    boxes: Tensor  # [N, B, BOX_FEATURES]
    lines: Tensor  # [N, L, LINE_FEATURES]
    overall: Tensor  # [N, GLOBAL_FEATURES]
    neighbours: Tensor  # [N, B, B], 1 where a free line joins two boxes
    chain_mean: Tensor  # [N, B, B], rows that average over a box's chain
    unclaimed: Tensor  # [N, B]
    free: Tensor  # [N, L]


def describe(tables: Geometry, lines: Tensor, lead: Tensor) -> Features:
    """Compute the features of `lines` `[N, L]` and `lead` `[N]`, both float32.

    A *chain* here is a group of boxes with one or two free sides that free lines join. Every
    count is a small integer, which float32 holds exactly, so all runtimes agree on each comparison.
    """
    num_boxes = tables.board.num_boxes
    free = 1 - lines
    sides = free @ tables.incidence
    to_border = (free * tables.border) @ tables.incidence
    one, two, three, four = (exactly(sides, count) for count in (1, 2, 3, 4))
    in_chain = one + two

    neighbours = free[:, tables.shared_line].view(-1, num_boxes, num_boxes) * tables.adjacent
    same_chain = (neighbours + tables.identity) * in_chain[:, :, None] * in_chain[:, None, :]
    links = same_chain.sum(2) - in_chain
    for _ in range((num_boxes - 1).bit_length()):  # each squaring doubles the reach
        same_chain = (same_chain @ same_chain).clamp(max=1)
    totals = same_chain @ torch.stack([in_chain, one, links, to_border], dim=2)
    length, open_ends, total_links, border_ends = totals.unbind(2)
    share = in_chain / length.clamp(min=1)  # sums to 1 over each chain
    loop = in_chain * exactly(total_links, 2 * length)
    closed = in_chain * exactly(open_ends, 0)
    half_open, both_open = exactly(open_ends, 1), exactly(open_ends, 2)
    single, pair, triple, quad = (exactly(length, count) for count in (1, 2, 3, 4))
    long = in_chain - single - pair

    boxes = BoxColumns(
        one_free_side=one,
        two_free_sides=two,
        three_free_sides=three,
        four_free_sides=four,
        free_border_sides=to_border,
        in_single=single,
        in_pair=pair,
        in_triple=triple,
        in_quad=quad,
        length=length / 8,
        in_loop=loop,
        half_open=half_open,
        both_open=both_open,
        border_ends=border_ends,
        in_long=long,
        inner=exactly(links, 2),
    )

    def around(per_box: Tensor) -> Tensor:
        """`[N, L]`: the sum over each free line's boxes."""
        return (per_box @ tables.incidence.T) * free

    captured, thirds = around(one), around(two)
    declines = exactly(captured, 0) * free
    safe = declines * exactly(thirds, 0)
    # A line inside a chain touches it twice, but gives it away once.
    given = around(closed * length) / thirds.clamp(min=1)
    double_deal = declines * around(two * (pair * half_open + quad * both_open)).clamp(max=1)
    splits_pair = exactly(around(closed * pair), 2)
    least = (given + 99 * exactly(given, 0)).amin(1, keepdim=True)
    per_line = LineColumns(
        captures=captured.clamp(max=1),
        captures_two=exactly(captured, 2),
        safe=safe,
        border=free * tables.border,
        boxes_given=given / 8,
        gives_one=exactly(given, 1),
        gives_two=exactly(given, 2),
        gives_fewest=exactly(given, least),
        double_deals=double_deal,
        splits_pair=splits_pair,
    )

    def chains(kind: Tensor) -> Tensor:
        """`[N]`: how many chains have boxes of this kind."""
        return (share * kind).sum(1).round()

    free_count, safe_count = free.sum(1), safe.sum(1)
    long_chains, loops = chains(closed * long - loop), chains(loop)
    short_chains = chains(closed * (single + pair))
    unclaimed = sides.clamp(max=1)
    overall = OverallColumns(
        free_lines=free_count / 32,
        safe_lines=safe_count / 16,
        any_safe=safe_count.clamp(max=1),
        any_capture=one.amax(1),
        long_chains=long_chains / 2,
        loops=loops / 2,
        short_chains=short_chains / 2,
        unclaimed=unclaimed.sum(1) / 16,
        lead=lead / 16,
        odd_free_lines=odd(free_count),
        odd_safe_lines=odd(safe_count),
        odd_long_chains=odd(long_chains),
        odd_short_chains=odd(short_chains),
        any_double_deal=double_deal.amax(1),
    )

    return Features(
        boxes=torch.stack([*boxes], dim=2),
        lines=torch.stack([*per_line], dim=2),
        overall=torch.stack([*overall], dim=1),
        neighbours=neighbours,
        chain_mean=same_chain * share[:, :, None],
        unclaimed=unclaimed,
        free=free,
    )
