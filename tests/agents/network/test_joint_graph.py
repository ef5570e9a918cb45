import numpy as np
import pytest
import torch

from doublecross.agents.network.features.geometry import geometry
from doublecross.agents.network.features.joints import CHAIN, describe_joints
from doublecross.agents.network.features.joints_compiled import describe_joints_compiled
from doublecross.agents.network.features.links import DenseLinks, PackedLinks
from doublecross.env import Board, Solver
from doublecross.export.parity import varied_positions

CYCLES = [CHAIN.has_twin, CHAIN.triangles, CHAIN.squares]


def defined(board, lines, lead):
    tensors = (torch.tensor(np.array(x), dtype=torch.float32) for x in (lines, lead))
    return describe_joints(geometry(board, torch.device("cpu")), *tensors)


def by_line(features):
    """All of the features, as `[N, L, K]`, which does not depend on how their rows are numbered."""

    def spread(links, sources, like):
        return links.spread(sources, torch.zeros(*like.shape[:-1], sources.shape[-1]))

    met = torch.cat([features.joints, features.ends.collect(features.chains)], dim=-1)
    whole = torch.cat([features.overall, features.position.collect(features.chains)], dim=-1)
    around = (
        spread(features.ends, met, features.chains),
        spread(features.position, whole, features.chains),
    )
    lines = spread(features.chain_of, torch.cat([features.chains, *around], dim=-1), features.kinds)
    return torch.cat([lines, features.kinds], dim=-1).view(*features.free.shape, -1)


def with_free_lines(board, free):
    return by_line(defined(board, [[line not in free for line in range(board.num_lines)]], [0]))[0]


@pytest.mark.parametrize("size", ["1x1", "1x9", "2x2", "4x6", "5x5", "9x9"])
def test_compiled_features_equal_their_definition(size):
    board = Board.parse(size)
    positions = varied_positions(board, 150 if size == "9x9" else 600)
    scattered = np.random.default_rng(0).random(positions.lines.shape) < 0.45
    for lines in (positions.lines, scattered.astype(np.uint8), np.ones_like(positions.lines)):
        twin = describe_joints_compiled(board, lines, positions.lead)
        assert torch.equal(by_line(twin), by_line(defined(board, lines, positions.lead)))


def test_a_chain_through_every_box_of_the_largest_board_is_found():
    board = Board(9, 9)
    snake = {board.vertical(row, col) for row in range(9) for col in range(1, 9)}
    snake |= {board.horizontal(row, 8 * (row % 2)) for row in range(10)}
    assert with_free_lines(board, snake)[sorted(snake), CHAIN.length].tolist() == [81 / 8] * 82


def test_loops_double_deals_and_cycles_are_marked():
    assert with_free_lines(Board(2, 2), {2, 3, 7, 10})[:, CHAIN.loop].sum() == 4
    assert with_free_lines(Board(1, 2), {5, 6})[[5, 6], CHAIN.double_deal].tolist() == [1, 1]
    assert with_free_lines(Board(2, 2), {2, 3, 10})[10, CHAIN.double_deal] == 1
    assert with_free_lines(Board(1, 3), {7, 8, 9})[:, CHAIN.double_deal].sum() == 0
    ring = {2, 3, 7, 10}
    exits = {2: {0, 1}, 3: {0, 1, 4}, 4: {0, 1, 4, 5}}
    marks = [with_free_lines(Board(2, 2), ring | exits[n])[2, CYCLES].tolist() for n in exits]
    assert marks == [[1, 0, 0], [0, 1, 0], [0, 0, 1]]


def test_lines_that_share_a_logit_leave_room_for_perfect_play():
    board, solver, compared = Board(3, 4), Solver(), 0
    positions = varied_positions(board, 600)
    lines = positions.lines[positions.lines.sum(1) >= 10]
    features = defined(board, lines, np.zeros(len(lines)))
    logit = features.chain_of.counts.argmax(2) * 3 + features.kinds.argmax(2)
    for drawn, shared in zip(lines, logit.tolist(), strict=True):
        values = solver.move_values(board, drawn)
        worst = {}
        for line, value in values.items():
            worst[shared[line]] = min(value, worst.get(shared[line], 99))
        compared += len(values) - len(worst)
        assert max(worst.values()) == max(values.values())
    assert compared > 1000


@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-5), (torch.bfloat16, 0.1)])
def test_packed_links_and_their_gradients_equal_dense_ones(dtype, tolerance):
    index = np.int32([[0, 1], [2, 2], [-1, 1], [-1, -1]])
    counts = torch.tensor([[1, 1, 0], [0, 0, 2], [0, 1, 0], [0, 0, 0]], dtype=dtype)
    results = []
    for links in (PackedLinks(index, 3), DenseLinks(counts[None])):
        noise = torch.Generator().manual_seed(0)
        rows, sources = (torch.randn(n, 5, generator=noise).to(dtype) for n in (4, 3))
        leaves = rows.requires_grad_(), sources.requires_grad_()
        out = links.collect(links.spread(sources, rows * 1).tanh()).view(3, 5)
        results.append([out, *torch.autograd.grad(out.square().sum(), leaves)])
    torch.testing.assert_close(*results, atol=tolerance, rtol=0.02)
