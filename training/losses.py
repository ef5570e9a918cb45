"""The losses: pure functions of tensors, which read nothing back from the device.

Each takes the network's output for N positions of L lines, and its targets, which are `[N]` unless
they say otherwise. It gives named figures `[N]`, and the mean of `TOTAL` is what is minimised.

On a CPU they are traced, so they may use only the operations of `fused/loss_trace.py`.
"""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from doublecross.agents.network.base import MASKED, NetworkOutput
from doublecross.agents.network.fused.loss_trace import TOTAL as TOTAL

Figures = dict[str, Tensor]

SLIP = "slip"
"""The figure that is the chance of the policy letting a solved position's result slip."""

_ONE = 1.0001  # a little more, so that a certain policy has finite log odds
_SHARPNESS = 1.5  # of the target policy, per box of a move's value
# Beside what a position teaches the policy:
_VALUE_WEIGHT = 2.0
_LINE_WINS_WEIGHT = 4.0
_GUESSED_WEIGHT = 0.5  # of the search's chances of winning
_RESULT_WEIGHT = 0.05  # a few thousand results are soon learnt by heart, at the policy's cost
_SEARCH_WEIGHT = 1.5  # beside a solved position


def ppo_loss(
    output: NetworkOutput,
    actions: Tensor,
    old_log_probs: Tensor,
    advantages: Tensor,
    returns: Tensor,
    clip: Tensor,
    value_weight: Tensor,
    entropy_bonus: Tensor,
    variety_bonus: Tensor,
    enough_variety: Tensor,
    sharpness: Tensor,
) -> Figures:
    """Equation 9 of Schulman and others, 2017 (arXiv 1707.06347).

    Args:
        variety_bonus: The weight of a policy's variety: the log odds that two draws from it differ.
            Unlike the entropy's, its gradient does not vanish as the policy settles on one line.
        enough_variety: Any more earns no bonus.
        sharpness: 1 over the temperature at which each move was drawn.
    """
    log_policy = (output.logits * sharpness[:, None]).log_softmax(dim=1)
    log_ratio = log_policy.gather(1, actions[:, None])[:, 0] - old_log_probs
    ratio = log_ratio.exp()
    clipped = ratio.clamp(1 - clip, 1 + clip)
    policy_loss = -torch.minimum(ratio * advantages, clipped * advantages)
    value_loss = (output.values - returns).square()
    entropy = -(log_policy.exp() * log_policy).sum(dim=1)
    repeat = (2 * log_policy).exp().sum(dim=1)
    variety = ((_ONE - repeat) / repeat).log()
    bonus = entropy_bonus * entropy + variety_bonus * variety.minimum(enough_variety)
    return {
        TOTAL: policy_loss + value_weight * value_loss - bonus,
        "loss/policy": policy_loss,
        "loss/value": value_loss,
        "ppo/entropy": entropy,
        "ppo/kl": ratio - 1 - log_ratio,
        "ppo/clip_fraction": (ratio - 1).abs() > clip,
    }


def ppo_and_search_loss(
    output: NetworkOutput,
    searched: Tensor,
    tried: Tensor,
    wins: Tensor,
    policy: Tensor,
    weight: Tensor,
    **moves: Tensor,
) -> Figures:
    """PPO's loss, plus: choose among the lines tried as the search would, and expect what it does.

    `tried`, `wins` and `policy` are `[N, K]`, as `Advice` describes them.
    """
    loss = -(policy * output.logits.gather(1, tried).log_softmax(dim=1)).sum(dim=1)
    if output.win is not None and output.line_wins is not None:
        by_line = _surprise(output.line_wins.gather(1, tried), wins).sum(dim=1) / wins.shape[1]
        overall = _surprise(output.win, (policy * wins).sum(dim=1))
        loss = loss + _GUESSED_WEIGHT * (overall + _LINE_WINS_WEIGHT * by_line)
    loss, figures = torch.where(searched, _SEARCH_WEIGHT * loss, 0), ppo_loss(output, **moves)
    return figures | {TOTAL: figures[TOTAL] + weight * loss, "loss/search": loss}


def solved_loss(
    output: NetworkOutput,
    margins: Tensor,
    best_margin: Tensor,
    value: Tensor,
    exact: Tensor,
    weight: Tensor,
) -> Figures:
    """Keep a win, know who wins, and where the solution is exact, rank the moves by it.

    Args:
        margins: `[N, L]`, the mover's at the end after each line; far below any other if drawn.
        value: The exact return.
    """
    log_policy = output.logits.log_softmax(dim=1)
    free = torch.where(output.logits > MASKED / 2, 1.0, 0.0)
    line_results, result = _result(margins), _result(best_margin)
    keeps = line_results > result[:, None] - 0.25
    keeping = -torch.where(keeps, log_policy, MASKED).logsumexp(dim=1)
    ranking = -((_SHARPNESS * margins).log_softmax(dim=1).exp() * log_policy).sum(dim=1)
    value_loss = (output.values - value).square()
    loss = keeping + torch.where(exact, ranking + _VALUE_WEIGHT * value_loss, 0)
    if output.win is not None and output.line_wins is not None:
        by_line = (_surprise(output.line_wins, line_results) * free).sum(dim=1) / free.sum(dim=1)
        loss = loss + _surprise(output.win, result) + _LINE_WINS_WEIGHT * by_line
    return {TOTAL: weight * loss, "loss/lessons": loss, SLIP: 1 - (-keeping).exp()}


def basics_loss(output: NetworkOutput, sensible: Tensor, weight: Tensor) -> Figures:
    """Draw one of the lines that `sensible` `[N, L]` marks."""
    loss = -torch.where(sensible, output.logits.log_softmax(dim=1), MASKED).logsumexp(dim=1)
    return {TOTAL: weight * loss, "loss/basics": loss}


def reference_loss(
    output: NetworkOutput, reference: Tensor, emphasis: Tensor, weight: Tensor
) -> Figures:
    """A KL penalty towards the `reference` log policy `[N, L]`.

    It is taken in both directions: one keeps a rare lapse, and the other keeps it rare.
    """
    log_policy = output.logits.log_softmax(dim=1)
    both = (reference.exp() - log_policy.exp()) * (reference - log_policy)
    loss = emphasis * both.sum(dim=1)
    return {TOTAL: weight * loss, "loss/hold": loss}


def imitation_loss(
    output: NetworkOutput, policy: Tensor, has_result: Tensor, margin: Tensor, value: Tensor
) -> Figures:
    """Copy the `policy` `[N, L]`. Where the game's result is known, it teaches the other heads."""
    policy_loss = -(policy * output.logits.log_softmax(dim=1)).sum(dim=1)
    error = (output.values - value).square()
    if output.win is not None:
        error = error + _surprise(output.win, _result(margin))
    total = policy_loss + _RESULT_WEIGHT * torch.where(has_result, error, 0)
    return {TOTAL: total, "loss/policy": policy_loss}


def _result(margin: Tensor) -> Tensor:
    """1 for a win, a half for a draw, and 0 for a loss."""
    return torch.where(margin > 0, 1.0, torch.where(margin < 0, 0.0, 0.5))


def _surprise(log_odds: Tensor, chances: Tensor) -> Tensor:
    return binary_cross_entropy_with_logits(log_odds, chances, reduction="none")
