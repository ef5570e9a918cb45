"""The PPO update, with the teacher's lessons as auxiliary targets."""

import numpy as np
import torch
from torch import Tensor

from doublecross.agents.network.agent import forward
from doublecross.agents.network.base import MASKED
from doublecross.training import schedule
from doublecross.training.config import TrainConfig
from doublecross.training.rollout import REWARD_PER_BOX, Batch, DivergedError
from doublecross.training.run.hardware import Hardware
from doublecross.training.run.state import State
from doublecross.training.teachers.lessons import Lessons

_SHARPNESS = 1.5  # of the target policy, per box of a move's value
_VALUE_WEIGHT = 2.0  # of a lesson's exact value, beside what it teaches the policy


def update(
    state: State, batch: Batch, config: TrainConfig, rng: np.random.Generator, hardware: Hardware
) -> dict[str, float]:
    """Learn from one batch, and return the figures to log."""
    network, ppo, team = state.network, config.ppo, hardware.team
    rate = schedule.learning_rate(config, state.counters)
    bonus = schedule.entropy_bonus(config, state.counters)
    scalars = {"schedule/learning_rate": rate, "schedule/entropy_bonus": bonus}
    size = len(batch.actions)
    fewest = min(team.gather(size))  # every process must take the same number of steps
    if not fewest:
        return scalars

    residuals = batch.returns - batch.values
    normalised = (residuals - residuals.mean()) / (residuals.std() + 1e-8)
    actions, old_log_probs, returns, advantages = (
        torch.as_tensor(column, device=network.device)
        for column in (batch.actions, batch.log_probs, batch.returns, normalised)
    )
    per_move = config.teacher.lessons_per_move * config.teacher.enabled
    steps, history = min(int(fewest), round(fewest * (1 + per_move) / hardware.minibatch) or 1), []
    for _ in range(ppo.epochs):
        drawn = state.lessons.draw(round(size * per_move), rng)
        for step, rows in enumerate(np.array_split(rng.permutation(size), steps)):
            lessons = drawn.rows(slice(step, None, steps))
            lines = np.concatenate([batch.lines[rows], lessons.lines])
            lead = np.concatenate([batch.lead[rows], lessons.lead])
            logits, all_values = forward(network, config.board, lines, lead, hardware.mixed)
            log_policy, taught_policy = logits.log_softmax(dim=1).tensor_split([len(rows)])
            values, taught_values = all_values.tensor_split([len(rows)])

            log_ratio = log_policy.gather(1, actions[rows, None])[:, 0] - old_log_probs[rows]
            ratio = log_ratio.exp()
            clipped = ratio.clamp(1 - ppo.clip, 1 + ppo.clip)
            policy_loss = -torch.min(ratio * advantages[rows], clipped * advantages[rows]).mean()
            value_loss = (values - returns[rows]).square().mean()
            entropy = -(log_policy.exp() * log_policy).sum(dim=1).mean()
            loss = policy_loss + ppo.value_weight * value_loss - bonus * entropy
            figures = {"loss/policy": policy_loss, "loss/value": value_loss, "ppo/entropy": entropy}
            if len(lessons.lead):
                figures["loss/lessons"] = _lesson_loss(
                    taught_policy, taught_values, lessons, config
                )
                loss = loss + config.teacher.weight * figures["loss/lessons"]

            loss.backward()  # type: ignore[no-untyped-call]
            gradients = [p.grad for p in network.parameters() if p.grad is not None]
            loss = loss.detach()
            team.average([loss, *gradients])
            norm = torch.nn.utils.clip_grad_norm_(network.parameters(), ppo.max_grad_norm)
            if not (loss + norm).isfinite():
                raise DivergedError("the loss is not finite")
            state.optimiser.step(rate, rate * ppo.matrix_rate_factor, ppo.weight_decay)

            with torch.no_grad():
                figures["loss/total"] = loss
                figures["ppo/kl"] = (ratio - 1 - log_ratio).mean()
                figures["ppo/clip_fraction"] = (ratio != clipped).float().mean()
                history.append({name: figure.item() for name, figure in figures.items()})

    scalars["ppo/explained_variance"] = float(1 - residuals.var() / (batch.returns.var() + 1e-8))
    return scalars | {
        name: float(np.mean([figures[name] for figures in history if name in figures]))
        for name in history[0]
    }


def _lesson_loss(
    log_policy: Tensor, value: Tensor, lessons: Lessons, config: TrainConfig
) -> Tensor:
    """Rank the moves by their exact values, keep a win, and know the position's value."""
    moves = torch.tensor(lessons.values, device=value.device).float()
    lead = torch.tensor(lessons.lead, device=value.device).float()
    outcomes = (lead[:, None] + moves).sign()
    ranking = -((_SHARPNESS * moves).softmax(dim=1) * log_policy).sum(dim=1)
    outcome = outcomes.amax(1)
    keeps = (outcomes == outcome[:, None]) & (log_policy > MASKED / 2)
    keeping = -torch.where(keeps, log_policy, MASKED).logsumexp(dim=1)
    exact_value = moves.amax(1) * REWARD_PER_BOX + outcome * config.ppo.win_reward
    return (ranking + keeping + _VALUE_WEIGHT * (value - exact_value).square()).mean()
