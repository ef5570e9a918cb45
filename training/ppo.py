"""The PPO update. The teachers' positions share each minibatch with PPO's moves."""

from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any

import numpy as np

from doublecross.agents.network.forward import select
from doublecross.agents.network.fused.passes import Term
from doublecross.training import schedule
from doublecross.training.descent import means
from doublecross.training.extra_loss import ExtraLoss, WithExtraLoss
from doublecross.training.losses import SLIP, Figures, ppo_and_search_loss, ppo_loss
from doublecross.training.method import Method, Scalars
from doublecross.training.rollout import Batch
from doublecross.training.teachers.search import Advice

_OPENING_BONUS = 0.1  # for variety, until there is enough


def update(
    method: Method[Any],
    batch: Batch,
    rng: np.random.Generator,
    advice: Advice | None = None,
    auxiliary: Sequence[Term] = (),
    extra_loss: ExtraLoss | None = None,
) -> Scalars:
    """Learn from one batch, and return the figures to log."""
    config, state, group = method.config, method.state, method.hardware.group
    ppo, counters, size = config.ppo, state.counters, len(batch.actions)
    board = batch.positions.board
    bonus = schedule.entropy_bonus(config, counters)
    teaching = schedule.teacher_weight(config, counters)
    scalars = {
        "schedule/learning_rate": schedule.learning_rate(config, counters),
        "schedule/entropy_bonus": bonus,
    }
    fewest = int(min(group.gather(size)))  # every process must take the same number of steps
    if not fewest:
        return scalars
    per_move = config.teacher.lessons_per_move if config.teacher.enabled else 0.0
    steps = min(fewest, round(fewest * (1 + per_move) / method.minibatch) or 1)

    residuals = batch.returns - batch.values
    advantages = residuals + batch.bonus
    in_opening = batch.temperatures < 1
    free = board.num_lines - batch.positions.lines.sum(axis=1, dtype=np.float32)
    choices = free**ppo.opening_entropy  # an even choice among so many lines is varied enough
    columns = {
        "actions": batch.actions,
        "old_log_probs": batch.log_probs,
        "advantages": (advantages - advantages.mean()) / (advantages.std() + 1e-8),
        "returns": batch.returns,
        "sharpness": 1 / batch.temperatures,
        "variety_bonus": np.where(in_opening, _OPENING_BONUS, 0),
        "enough_variety": np.log((choices - 1).clip(min=1e-6)),
    }
    settings = {"clip": ppo.clip, "value_weight": ppo.value_weight, "entropy_bonus": bonus}
    loss: Callable[..., Figures] = ppo_and_search_loss if advice else ppo_loss
    if advice:
        columns, settings = columns | advice._asdict(), settings | {"weight": teaching}
    if extra_loss:
        columns |= {"lines": batch.positions.lines, "lead": batch.positions.lead}
        settings["extra_weight"] = ppo.extra_loss_weight
        loss = WithExtraLoss(loss, extra_loss)

    epochs = []
    for _ in range(ppo.epochs):
        order = rng.permutation(size)
        targets = {name: column[order] for name, column in columns.items()} | settings
        terms = [Term(loss, select(batch.positions, order), targets, not extra_loss), *auxiliary]
        drawn = state.solved[board].draw(round(size * per_move), rng, schedule.focus(counters))
        if len(drawn):
            solved = state.solved[board].latest.rows(drawn)
            terms.append(solved.term(board, ppo.win_reward, teaching))
        figures = method.descent.epoch(terms, steps)
        slips = figures[-1].pop(SLIP, np.zeros(0, np.float32))
        epochs.append(means(figures))
        for studied in [] if config.has_own_ways else group.share((drawn, slips)):
            state.solved[board].reweigh(*studied)

    scalars["ppo/explained_variance"] = float(1 - residuals.var() / (batch.returns.var() + 1e-8))
    return scalars | {name: fmean(each[name] for each in epochs) for name in epochs[0]}
