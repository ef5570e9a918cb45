"""The native batched environment, which `gymnasium.make_vec` returns."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from doublecross.core.board import Board
from doublecross.core.checks import MAX_SEED, whole_number
from doublecross.core.errors import DoublecrossError, quote
from doublecross.env.engine import Games, Index, as_moves
from doublecross.env.opponents import Opponents
from doublecross.env.render import RENDER_MODES, check_render_mode, render
from doublecross.env.versus import Start, Versus, read_start

Observations = NDArray[np.float32]
Flags = NDArray[np.bool_]


class DotsAndBoxesVectorEnv(VectorEnv[Observations, NDArray[np.int64], NDArray[Any]]):
    """Many games in one engine. The step after a game ends ignores its action and restarts it."""

    metadata = {  # noqa: RUF012
        "render_modes": RENDER_MODES,
        "render_fps": 4,
        "autoreset_mode": AutoresetMode.NEXT_STEP,
    }

    def __init__(
        self,
        num_envs: int = 1,
        *,
        rows: int = 5,
        cols: int = 5,
        opponent: Opponents = "hard",
        seat: str = "random",
        reward: str = "boxes",
        strict: bool = False,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        observation: str = "lines",
        start: Start = None,
    ) -> None:
        board = Board(rows, cols)
        self.num_envs = num_envs
        self.render_mode = check_render_mode(render_mode)
        self._versus = Versus(board, num_envs, opponent, seat, reward, strict, observation, start)
        self.single_observation_space = self._versus.observation_space()
        self.single_action_space = Discrete(board.num_lines)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._most_steps = math.inf
        if max_episode_steps not in (None, -1):  # Gymnasium's two ways to say "no limit"
            self._most_steps = whole_number("max_episode_steps", max_episode_steps, 1, MAX_SEED)
        self._steps = np.zeros(num_envs, dtype=np.int64)
        self._generators: list[np.random.Generator] = []  # one a game, after a list of seeds

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Observations, dict[str, Any]]:
        chosen = self._chosen((options or {}).get("reset_mask"))
        starts = read_start(self._versus.games.board, (options or {}).get("start"))
        if isinstance(seed, Sequence | np.ndarray):
            self._seed_each(seed, chosen)
        elif seed is not None and self._generators and not chosen.all():
            self._seed_each(range(seed, seed + self.num_envs), chosen)
        elif seed is not None:
            super().reset(seed=seed)
            self._generators = []
        self._start(chosen, starts)
        return self._versus.observe(), self._info(chosen)

    def step(
        self, actions: NDArray[np.int64]
    ) -> tuple[Observations, NDArray[np.float64], Flags, Flags, dict[str, Any]]:
        versus, moves = self._versus, as_moves(actions, self.num_envs)
        ended, rewards = versus.ended | (self._steps >= self._most_steps), np.zeros(self.num_envs)
        for which, rng in self._groups(~ended):
            rewards += versus.step(moves[which], which, rng)
        self._steps += 1
        self._start(ended)
        truncated = self._steps >= self._most_steps
        return versus.observe(), rewards, versus.ended, truncated, self._info()

    def set_opponent(self, opponent: Opponents) -> None:
        """Episodes that begin from now on have this opponent, or one from this list."""
        self._versus.rivals.replace(opponent)

    def action_masks(self) -> NDArray[np.int8]:
        """`[N, L]`: 1 for each legal action."""
        return self._versus.masks()

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        games = self._versus.games
        return tuple(render(games, self.render_mode, game) for game in range(self.num_envs))

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """For each game, what a single environment gives for this method or attribute."""
        if name == "action_masks":
            return tuple(self.action_masks())
        if name == "set_opponent":
            self.set_opponent(*args, **kwargs)
            return (None,) * self.num_envs
        if name == "render":
            return self.render() or (None,) * self.num_envs
        if name in ("observation_space", "action_space"):
            return (getattr(self, f"single_{name}"),) * self.num_envs
        if name in ("metadata", "render_mode", "spec"):
            return (getattr(self, name),) * self.num_envs
        raise AttributeError(f"the games of this environment have no {quote(name)}")

    def get_attr(self, name: str) -> tuple[Any, ...]:
        return self.call(name)

    def close_extras(self, **_: Any) -> None:
        self._versus.rivals.close()

    def _chosen(self, mask: object) -> Flags:
        chosen = np.ones(self.num_envs, dtype=np.bool_) if mask is None else np.array(mask)
        if chosen.dtype != np.bool_ or chosen.shape != (self.num_envs,):
            raise DoublecrossError(
                f"reset_mask needs True or False for each of {self.num_envs} games, "
                f"got {quote(mask)}"
            )
        return chosen

    def _seed_each(self, seeds: Sequence[int | None], chosen: Flags) -> None:
        if len(seeds) != self.num_envs:
            raise DoublecrossError(f"expected one seed or {self.num_envs}, got {len(seeds)}")
        self._generators = self._generators or self.np_random.spawn(self.num_envs)
        for game in np.flatnonzero(chosen).tolist():
            if (seed := seeds[game]) is not None:
                seed = whole_number("a seed", seed, 0, 2**64)
                self._generators[game] = np.random.default_rng(seed)

    def _groups(self, chosen: Flags) -> Iterator[tuple[Index, np.random.Generator]]:
        """Group these games by their random generator: one for all, or one for each."""
        which = np.flatnonzero(chosen)
        if self._generators:
            yield from ((game, self._generators[game[0]]) for game in which[:, None])
        elif len(which):
            yield which, self.np_random

    def _start(self, chosen: Flags, starts: Games | None = None) -> None:
        self._steps[chosen] = 0
        for which, rng in self._groups(chosen):
            self._versus.start(which, rng, starts)

    def _info(self, present: Flags | bool = True) -> dict[str, Any]:
        info = {
            "action_mask": self.action_masks(),
            "seat": self._versus.seat.copy(),
            "outcome": self._versus.outcome(),
            "illegal_action": self._versus.forfeited.copy(),
        }
        # Gymnasium's convention: `_key` says which environments have `key`.
        return info | {f"_{key}": np.full(self.num_envs, present) for key in info}
