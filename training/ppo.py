"""The PPO update."""

import numpy as np
import torch

from doublecross.agents.network import Network
from doublecross.agents.neural import forward
from doublecross.env import Board
from doublecross.training.config import PPOConfig
from doublecross.training.hardware import Hardware
from doublecross.training.rollout import Batch, DivergedError

_LOGGED = ("loss/total", "loss/policy", "loss/value", "ppo/entropy", "ppo/kl", "ppo/clip_fraction")


def update(
    network: Network,
    optimiser: torch.optim.Optimizer,
    board: Board,
    batch: Batch,
    config: PPOConfig,
    entropy_bonus: float,
    rng: np.random.Generator,
    hardware: Hardware,
) -> dict[str, float]:
    """Learn from one batch, and return the figures to log."""
    residuals = batch.returns - batch.values
    normalised = (residuals - residuals.mean()) / (residuals.std() + 1e-8)
    actions, old_log_probs, returns, advantages = (
        torch.as_tensor(column, device=network.device)
        for column in (batch.actions, batch.log_probs, batch.returns, normalised)
    )

    team, size, figures = hardware.team, len(advantages), []
    fewest = min(team.gather(size))  # every process must take the same number of steps
    for _ in range(config.epochs):
        for rows in np.array_split(rng.permutation(size), round(fewest / hardware.minibatch) or 1):
            lines, lead = batch.lines[rows], batch.lead[rows]
            logits, values = forward(network, board, lines, lead, hardware.mixed)
            log_policy = logits.log_softmax(dim=1)
            log_ratio = log_policy.gather(1, actions[rows, None])[:, 0] - old_log_probs[rows]
            ratio = log_ratio.exp()

            clipped = ratio.clamp(1 - config.clip, 1 + config.clip)
            policy_loss = -torch.min(ratio * advantages[rows], clipped * advantages[rows]).mean()
            value_loss = (values - returns[rows]).square().mean()
            entropy = -(log_policy.exp() * log_policy).sum(dim=1).mean()
            loss = policy_loss + config.value_weight * value_loss - entropy_bonus * entropy

            optimiser.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            gradients = [p.grad for p in network.parameters() if p.grad is not None]
            loss = loss.detach()
            team.average([loss, *gradients])
            norm = torch.nn.utils.clip_grad_norm_(network.parameters(), config.max_grad_norm)
            if not (loss + norm).isfinite():
                raise DivergedError("the loss is not finite")
            optimiser.step()

            with torch.no_grad():
                kl = (ratio - 1 - log_ratio).mean()
                clip_fraction = (ratio != clipped).float().mean()
                figures.append(
                    torch.stack([loss, policy_loss, value_loss, entropy, kl, clip_fraction])
                )

    explained = 1 - residuals.var() / (batch.returns.var() + 1e-8)
    means = dict(zip(_LOGGED, torch.stack(figures).mean(dim=0).tolist(), strict=True))
    return means | {"ppo/explained_variance": float(explained)}
