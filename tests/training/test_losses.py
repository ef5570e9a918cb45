"""Each loss in torch, which defines it, against its compiled form."""

import numpy as np
import pytest
import torch
from torch._subclasses import FakeTensorMode

from doublecross.agents.network.base import MASKED, NetworkOutput
from doublecross.agents.network.fused.loss_machine import run_loss
from doublecross.agents.network.fused.loss_trace import trace_loss
from doublecross.training import losses

N, L, K = 37, 12, 3
RNG = np.random.default_rng(0)
FREE = (RNG.random((N, L)) < 0.6) | (np.arange(L) < K)


def numbers(*shape, scale=1.0):
    return (scale * RNG.normal(size=(N, *shape))).astype(np.float32)


def log_policy():
    return torch.tensor(np.where(FREE, numbers(L, scale=3), MASKED)).log_softmax(1).numpy()


def all_alike(number):
    return np.full(N, number, np.float32)


def yes_or_no():
    return RNG.random(N) < 0.6


MOVES = {
    "actions": RNG.integers(K, size=N),
    "old_log_probs": numbers() - 3,
    "advantages": numbers(),
    "returns": numbers(),
    "clip": all_alike(0.5),
    "value_weight": all_alike(0.5),
    "entropy_bonus": all_alike(0.1),
    "variety_bonus": np.float32(RNG.choice([0, 0.1], N)),
    "enough_variety": np.float32(RNG.choice([-1, 9], N)),
    "sharpness": np.float32(RNG.choice([1, 3], N)),
}
WEIGHT = {"weight": all_alike(2)}
MARGINS = np.where(FREE, RNG.integers(-2, 3, (N, L)), -128).astype(np.int16)
TARGETS = {
    losses.ppo_loss: MOVES,
    losses.ppo_and_search_loss: MOVES
    | WEIGHT
    | {"searched": yes_or_no(), "tried": RNG.integers(K, size=(N, K))}
    | {"wins": RNG.random((N, K), np.float32), "policy": RNG.random((N, K), np.float32)},
    losses.solved_loss: WEIGHT
    | {"margins": MARGINS, "best_margin": MARGINS.max(1), "value": numbers(), "exact": yes_or_no()},
    losses.basics_loss: WEIGHT | {"sensible": FREE & (np.arange(L) % 2 == 0)},
    losses.reference_loss: WEIGHT | {"reference": log_policy(), "emphasis": abs(numbers())},
    losses.imitation_loss: {"policy": np.exp(log_policy()), "has_result": yes_or_no()}
    | {"margin": numbers().round(), "value": numbers()},
}


def network_output(table, has_wins):
    wins = (table[:, L + 1], table[:, L + 2 :]) if has_wins else ()
    return NetworkOutput(table[:, :L], table[:, L], *wins)


@pytest.mark.parametrize("has_wins", [False, True])
@pytest.mark.parametrize("scale", [0, 2, 12])
@pytest.mark.parametrize("loss", TARGETS)
def test_a_compiled_loss_has_the_figures_and_the_gradient_of_torchs(loss, scale, has_wins):
    out = np.random.default_rng(1).normal(0, scale, (N, 2 * L + 2)).astype(np.float32)
    out[:, :L][~FREE] = MASKED
    table = torch.tensor(out, requires_grad=True)
    targets = {name: torch.tensor(each) for name, each in TARGETS[loss].items()}
    expected = loss(network_output(table, has_wins), **targets)
    expected[losses.TOTAL].mean().backward()

    columns = {name: each.reshape(N, -1) for name, each in TARGETS[loss].items()}
    widths = ((name, each.shape[1]) for name, each in columns.items())
    code, names = trace_loss(loss, L, (True, True, has_wins, has_wins), *widths)
    figures, packed = np.zeros((N, len(names)), np.float32), np.hstack([*columns.values()])
    run_loss(code, out, np.float32(packed), 1 / N, np.zeros(code.size, np.float32), figures)
    for name, ours in zip(expected, figures.T, strict=True):
        np.testing.assert_allclose(ours, expected[name].detach().float(), rtol=1e-4, atol=2e-5)
    used = np.hstack([FREE, np.ones((N, L + 2), bool)])
    np.testing.assert_allclose(out[used], table.grad.numpy()[used], rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("loss", TARGETS)
def test_a_loss_reads_no_value_back(loss):
    """Fake tensors have shapes and no values, so any read of one raises."""
    targets = {name: torch.tensor(each) for name, each in TARGETS[loss].items()}
    with FakeTensorMode() as fake:
        targets = {name: fake.from_tensor(each) for name, each in targets.items()}
        figures = loss(network_output(torch.zeros(N, 2 * L + 2), True), **targets)
    assert {each.shape for each in figures.values()} == {(N,)}


@pytest.mark.parametrize(
    ("ratios", "loss", "clipped", "learns"),
    [
        ((1.1, 0.9), -(1.1 - 0.9) / 2, 0, True),
        ((2.0, 0.5), -(1.2 - 0.8) / 2, 1, False),  # both have moved far enough the right way
        ((0.5, 2.0), -(0.5 - 2.0) / 2, 1, True),  # the clip is no shelter for the wrong way
    ],
)
def test_the_clip_ends_only_a_move_that_has_gone_far_enough(ratios, loss, clipped, learns):
    """Of two moves, the first turned out well and the second badly."""
    logits, nothing = torch.zeros(2, 4, requires_grad=True), torch.zeros(2)
    moves = torch.tensor([0, 0]), (0.25 / torch.tensor(ratios)).log(), torch.tensor([1, -1])
    settings = torch.full((2,), 0.2), nothing, nothing, nothing, nothing, torch.ones(2)
    figures = losses.ppo_loss(NetworkOutput(logits, nothing), *moves, nothing, *settings)
    figures[losses.TOTAL].mean().backward()
    assert figures["loss/policy"].mean().item() == pytest.approx(loss, abs=1e-5)
    assert figures["ppo/clip_fraction"].float().mean() == clipped
    assert (-logits.grad[:, 0]).sign().tolist() == ([1, -1] if learns else [0, 0])


@pytest.mark.parametrize(("gap", "pull"), [(0.0, 0), (3.0, 1), (8.0, 1)])
def test_a_policy_that_has_settled_on_one_line_is_pulled_back_as_hard_as_any(gap, pull):
    logits, zero, one = (
        torch.tensor([[gap, 0, 0, 0]], requires_grad=True),
        torch.zeros(1),
        torch.ones(1),
    )
    unused = dict.fromkeys(["old_log_probs", "advantages", "returns", "clip", "value_weight"], zero)
    variety = {"entropy_bonus": zero, "variety_bonus": one, "enough_variety": one, "sharpness": one}
    figures = losses.ppo_loss(NetworkOutput(logits, zero), zero.long(), **unused, **variety)
    figures[losses.TOTAL].backward()
    assert logits.grad[0, 0].item() == pytest.approx(pull, abs=0.1)
