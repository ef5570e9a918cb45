"""How soon the default run wins 90% against Hard, beside sb3-contrib's MaskablePPO.

Each trains on three seeds, and is measured off the clock, playing its likeliest move. Our runs need
the machine to themselves. The peer has one thread, and is charged only for the time that it runs.
"""

import argparse
import tempfile
from math import inf
from time import process_time

import gymnasium
import matplotlib
import numpy as np
import torch
from gymnasium.wrappers import TransformReward
from joblib import Parallel, delayed
from matplotlib.figure import Figure
from numpy.typing import NDArray
from sb3_contrib import MaskablePPO
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import DummyVecEnv
from tables import headline, percent, table

from doublecross.agents import load_agent
from doublecross.agents.network.features.geometry import geometry
from doublecross.arena import play_match
from doublecross.env import Agent, Board, Positions
from doublecross.training.config import TrainConfig
from doublecross.training.loop import Report, run_loop

SEEDS, GAMES, GOAL = (3101, 3102, 3103), 1000, 0.9

Curve = list[tuple[float, float]]  # seconds of training, and the share won against Hard


def wins(agent: Agent) -> float:
    return play_match(agent, load_agent("hard"), games=GAMES, seed=1000).wins / GAMES


def arrival(curve: Curve) -> float:
    """When it reached the goal to stay there."""
    last_below = max((seconds for seconds, won in curve if won < GOAL), default=0)
    return min((seconds for seconds, _ in curve if seconds > last_below), default=inf)


def ours(seed: int, minutes: float) -> Curve:
    saved_at: dict[int, float] = {}

    def note(report: Report) -> None:
        saved_at.setdefault(report.counters.checkpoint_step, report.counters.seconds)

    with tempfile.TemporaryDirectory() as out:
        run_loop(TrainConfig(out, seed=seed, minutes=minutes), note)
        return [
            (seconds, wins(load_agent(f"{out}@{step},temperature=0")))
            for step, seconds in saved_at.items()
        ]


class Counted(BaseFeaturesExtractor):
    """Adds each box's count of sides, and the lines that capture or give a third side.

    From the bare lines, the peer wins no game against Hard in twenty minutes.
    """

    def __init__(self, space: gymnasium.Space[NDArray[np.float32]]) -> None:
        board = Board()
        super().__init__(space, 3 * board.num_lines + 5 * board.num_boxes + 1)
        self.incidence = geometry(board, torch.device("cpu")).incidence

    def forward(self, seen: torch.Tensor) -> torch.Tensor:
        free, lead = 1 - seen[:, :-1], seen[:, -1:]
        boxes = [(free @ self.incidence == count).float() for count in range(5)]
        lines = [(boxes[count] @ self.incidence.T).clamp(max=1) * free for count in (1, 2)]
        return torch.cat([free, *lines, *boxes, lead / 8], dim=1)


def against_hard() -> gymnasium.Env[NDArray[np.float32], int]:
    return TransformReward(
        gymnasium.make("doublecross.env:doublecross/DotsAndBoxes-v0"), lambda r: float(r) / 8
    )


class Peer:
    """A 256x256 MLP, trained against Hard itself."""

    def __init__(self, seed: int) -> None:
        self.model = MaskablePPO(
            "MlpPolicy",
            DummyVecEnv([against_hard] * 64),
            n_steps=32,
            batch_size=256,
            n_epochs=2,
            gamma=1,
            gae_lambda=0.4,
            learning_rate=1e-3,
            ent_coef=0.01,
            policy_kwargs={
                "net_arch": [256, 256],
                "activation_fn": torch.nn.ReLU,
                "features_extractor_class": Counted,
            },
            seed=seed,
            device="cpu",
        )

    def act(self, positions: Positions, rng: np.random.Generator) -> NDArray[np.int64]:
        seen = np.column_stack([positions.lines, positions.lead]).astype(np.float32)
        return self.model.predict(seen, action_masks=positions.lines == 0, deterministic=True)[0]

    def curve(self, budget: float) -> Curve:
        curve, seconds = [], 0.0
        for until in np.geomspace(2, budget, 30):
            while seconds < until:
                started = process_time()
                self.model.learn(1, reset_num_timesteps=False)  # one whole update
                seconds += process_time() - started
            curve.append((seconds, wins(self)))
        return curve


def theirs(seed: int, minutes: float) -> Curve:
    torch.set_num_threads(1)
    return Peer(seed).curve(60 * minutes)


def draw(path: str, curves: list[Curve], peers: list[Curve]) -> None:
    figure = Figure((7, 3.6), layout="constrained")
    axes = figure.add_subplot(
        xscale="log", xlabel="Seconds of training", ylabel="% won against Hard"
    )
    axes.axhline(100 * GOAL, color="#666666", linewidth=0.7, linestyle="--")
    for label, colour, group in [
        ("doublecross", "#1f5fa8", curves),
        ("MaskablePPO", "#c2402a", peers),
    ]:
        for curve in group:
            [line] = axes.plot(*(np.array(curve) * [1, 100]).T, color=colour)
        line.set_label(label)
    axes.legend(frameon=False, loc="lower right")
    axes.spines[["top", "right"]].set_visible(False)
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=0.5, help="for each of our runs")
    parser.add_argument("--peer-minutes", type=float, default=3, help="for each of the peer's")
    parser.add_argument("--chart", metavar="FILE.svg", help="draw the curves")
    args = parser.parse_args()

    curves = [ours(seed, args.minutes) for seed in SEEDS]
    peers = Parallel(len(SEEDS))(delayed(theirs)(seed, args.peer_minutes) for seed in SEEDS)
    rows = []
    for name, group in ("doublecross", curves), ("MaskablePPO", peers):
        arrivals = ", ".join(f"{arrival(curve):.0f}".replace("inf", "not yet") for curve in group)
        ends = ", ".join(percent(*(curve[-1][1] for curve in group)))
        rows.append([name, f"{group[0][-1][0]:.0f}", arrivals, ends])
    table(["", "Seconds given", f"Seconds to {GOAL:.0%}, by seed", "Won at the end, %"], rows)
    own, peer = (
        f"{np.mean([curve[-1][1] for curve in group]):.0%} after {group[0][-1][0]:.0f} s"
        for group in (curves, peers)
    )
    headline("Games won against Hard, from scratch", own, "sb3-contrib's MaskablePPO", peer)
    if args.chart:
        draw(args.chart, curves, peers)


if __name__ == "__main__":
    main()
