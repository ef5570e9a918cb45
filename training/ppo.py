"""The PPO update, with the teacher's lessons as auxiliary targets."""

import numpy as np
import torch

from doublecross.agents.network.agent import forward
from doublecross.agents.network.base import Judgement
from doublecross.training import schedule
from doublecross.training.config import TrainConfig
from doublecross.training.descent import descend
from doublecross.training.rollout import Batch
from doublecross.training.run.hardware import Hardware
from doublecross.training.run.state import State
from doublecross.training.teachers.drills import Drills
from doublecross.training.teachers.losses import advice_loss, lesson_loss
from doublecross.training.teachers.search import Advice


def update(
    state: State,
    batch: Batch,
    config: TrainConfig,
    rng: np.random.Generator,
    hardware: Hardware,
    advice: Advice | None = None,
    drills: Drills | None = None,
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
    gains = residuals + batch.bonus
    normalised = (gains - gains.mean()) / (gains.std() + 1e-8)
    actions, old_log_probs, returns, advantages = (
        torch.as_tensor(column, device=network.device)
        for column in (batch.actions, batch.log_probs, batch.returns, normalised)
    )
    per_move = config.teacher.lessons_per_move if config.teacher.enabled else 0.0
    teaching = schedule.teacher_weight(config, state.counters)
    steps, history = min(int(fewest), round(fewest * (1 + per_move) / hardware.minibatch) or 1), []
    for _ in range(ppo.epochs):
        drawn = state.lessons.draw(round(size * per_move), rng, schedule.focus(state.counters))
        slips = np.empty(len(drawn), np.float32)
        for step, rows in enumerate(np.array_split(rng.permutation(size), steps)):
            lessons = state.lessons.rows(drawn[step::steps])
            drilled = (drills or Drills.none(config.board)).rows(slice(step, None, steps))
            lines = np.concatenate([batch.lines[rows], lessons.lines, drilled.lines])
            lead = np.concatenate([batch.lead[rows], lessons.lead, drilled.lead])
            judged = forward(network, config.board, lines, lead, hardware.mixed)
            own, taught, practised = _split(judged, len(rows), len(lessons.lead))
            log_policy, values = own.logits, own.values

            log_ratio = log_policy.gather(1, actions[rows, None])[:, 0] - old_log_probs[rows]
            ratio = log_ratio.exp()
            clipped = ratio.clamp(1 - ppo.clip, 1 + ppo.clip)
            policy_loss = -torch.min(ratio * advantages[rows], clipped * advantages[rows]).mean()
            value_loss = (values - returns[rows]).square().mean()
            entropy = -(log_policy.exp() * log_policy).sum(dim=1).mean()
            loss = policy_loss + ppo.value_weight * value_loss - bonus * entropy
            figures = {"loss/policy": policy_loss, "loss/value": value_loss, "ppo/entropy": entropy}
            if len(lessons.lead):
                figures["loss/lessons"], slipped = lesson_loss(taught, lessons, ppo.win_reward)
                slips[step::steps] = slipped.cpu().numpy()
                loss = loss + teaching * figures["loss/lessons"]
            if len(drilled.lead):
                figures[f"loss/{drilled.kind}"] = drilled.loss(practised.logits)
                loss = loss + drilled.weight * figures[f"loss/{drilled.kind}"]
            if advice:
                figures["loss/search"] = advice_loss(own, Advice._make(c[rows] for c in advice))
                loss = loss + teaching * figures["loss/search"]

            loss = descend(state, loss, config, team)

            with torch.no_grad():
                figures["loss/total"] = loss
                figures["ppo/kl"] = (ratio - 1 - log_ratio).mean()
                figures["ppo/clip_fraction"] = (ratio != clipped).float().mean()
                history.append({name: figure.item() for name, figure in figures.items()})
        for studied in [] if config.has_own_ways else team.share((drawn, slips)):
            state.lessons = state.lessons.reweighed(*studied)

    scalars["ppo/explained_variance"] = float(1 - residuals.var() / (batch.returns.var() + 1e-8))
    return scalars | {
        name: float(np.mean([figures[name] for figures in history if name in figures]))
        for name in history[0]
    }


def _split(judged: Judgement, moves: int, lessons: int) -> list[Judgement]:
    """The moves' rows, the lessons' and the rest, with the log policy in place of the logits."""
    heads = judged._replace(logits=judged.logits.log_softmax(dim=1))
    cuts = [moves, moves + lessons]
    parts = [[None] * 3 if head is None else head.tensor_split(cuts) for head in heads]
    return list(map(Judgement._make, zip(*parts, strict=True)))
