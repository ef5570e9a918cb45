"""The PPO update."""

import numpy as np
import torch

from doublecross.agents.features import geometry
from doublecross.agents.network import Network
from doublecross.env import Board, DoublecrossError
from doublecross.training.config import PPOConfig
from doublecross.training.rollout import Batch

_LOGGED = ("loss/total", "loss/policy", "loss/value", "ppo/entropy", "ppo/kl", "ppo/clip_fraction")


def update(
    network: Network,
    optimiser: torch.optim.Optimizer,
    board: Board,
    batch: Batch,
    config: PPOConfig,
    entropy_bonus: float,
    rng: np.random.Generator,
) -> dict[str, float]:
    """Learn from one batch, and return the figures to log."""
    device = network.policy.weight.device
    tables = geometry(board, device)
    batch = Batch(*(column.to(device) for column in batch))
    residuals = batch.returns - batch.values
    advantages = (residuals - residuals.mean()) / (residuals.std(correction=0) + 1e-8)

    size, figures = len(advantages), []
    for _ in range(config.epochs):
        order = torch.from_numpy(rng.permutation(size)).to(device)
        for rows in order.tensor_split(max(1, round(size / config.minibatch))):
            logits, values = network(tables, batch.lines[rows].float(), batch.lead[rows].float())
            log_policy = logits.log_softmax(dim=1)
            log_ratio = log_policy.gather(1, batch.actions[rows, None])[:, 0] - batch.log_probs[rows]
            ratio = log_ratio.exp()

            clipped = ratio.clamp(1 - config.clip, 1 + config.clip)
            policy_loss = -torch.min(ratio * advantages[rows], clipped * advantages[rows]).mean()
            value_loss = (values - batch.returns[rows]).square().mean()
            entropy = -(log_policy.exp() * log_policy).sum(dim=1).mean()
            loss = policy_loss + config.value_weight * value_loss - entropy_bonus * entropy

            optimiser.zero_grad()
            loss.backward()
            norm = torch.nn.utils.clip_grad_norm_(network.parameters(), config.max_grad_norm)
            if not (loss + norm).isfinite():
                raise DoublecrossError(
                    "the loss is not finite, so this update was not saved; "
                    "try a lower ppo.learning_rate"
                )
            optimiser.step()

            with torch.no_grad():
                kl = (ratio - 1 - log_ratio).mean()
                clip_fraction = (ratio != clipped).float().mean()
                figures.append(
                    torch.stack([loss, policy_loss, value_loss, entropy, kl, clip_fraction])
                )

    explained = 1 - residuals.var(correction=0) / (batch.returns.var(correction=0) + 1e-8)
    means = dict(zip(_LOGGED, torch.stack(figures).mean(dim=0).tolist(), strict=True))
    return means | {"ppo/explained_variance": explained.item()}
