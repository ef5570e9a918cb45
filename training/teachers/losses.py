"""What the teachers add to PPO's loss."""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from doublecross.agents.network.agent import REWARD_PER_BOX
from doublecross.agents.network.base import MASKED, Judgement
from doublecross.training.teachers.lessons import Lessons
from doublecross.training.teachers.search import Advice

_SHARPNESS = 1.5  # of the target policy, per box of a move's value
# Beside what a position teaches the policy:
_VALUE_WEIGHT = 2.0
_LINE_WINS_WEIGHT = 4.0
_GUESSED_WEIGHT = 0.5  # of the search's chances of winning
_ADVICE_WEIGHT = 1.5  # beside a lesson


def lesson_loss(judged: Judgement, lessons: Lessons, win_reward: float) -> tuple[Tensor, Tensor]:
    """Keep a win, know who wins, and where the values are exact, rank the moves by them.

    `judged.logits` is the log policy.

    Returns:
        The loss, and for each lesson the chance that the policy lets its result slip.
    """
    log_policy, device = judged.logits, judged.logits.device
    moves, lead, exact = (
        torch.tensor(column, device=device).float()
        for column in (lessons.values, lessons.lead, lessons.exact)
    )
    free, outcomes = log_policy > MASKED / 2, (lead[:, None] + moves).sign()
    ranking = -((_SHARPNESS * moves).softmax(dim=1) * log_policy).sum(dim=1)
    outcome = outcomes.amax(1)
    keeps = (outcomes == outcome[:, None]) & free
    keeping = -torch.where(keeps, log_policy, MASKED).logsumexp(dim=1)
    exact_value = moves.amax(1) * REWARD_PER_BOX + outcome * win_reward
    loss = (
        exact * ranking + keeping + exact * _VALUE_WEIGHT * (judged.values - exact_value).square()
    )
    if judged.win is not None and judged.line_wins is not None:
        by_line = (_surprise(judged.line_wins, (outcomes + 1) / 2) * free).sum(1) / free.sum(1)
        loss = loss + _surprise(judged.win, (outcome + 1) / 2) + _LINE_WINS_WEIGHT * by_line
    return loss.mean(), -(-keeping.detach()).expm1()


def advice_loss(judged: Judgement, advice: Advice) -> Tensor:
    """Choose among the lines that were tried as the search would, and expect what it expects."""
    searched, lines, wins, policy = (torch.tensor(c, device=judged.logits.device) for c in advice)
    among = judged.logits.gather(1, lines).log_softmax(dim=1)
    loss = -(policy * among).sum(dim=1)
    if judged.win is not None and judged.line_wins is not None:
        by_line = _surprise(judged.line_wins.gather(1, lines), wins).mean(1)
        overall = _surprise(judged.win, (policy * wins).sum(dim=1))
        loss = loss + _GUESSED_WEIGHT * (overall + _LINE_WINS_WEIGHT * by_line)
    return _ADVICE_WEIGHT * (loss * searched).mean()


def _surprise(odds: Tensor, chances: Tensor) -> Tensor:
    return binary_cross_entropy_with_logits(odds, chances, reduction="none")
