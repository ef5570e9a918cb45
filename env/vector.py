"""The native batched environment, which `gymnasium.make_vec` returns."""

from typing import Any

import numpy as np
from gymnasium.spaces import Discrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from doublecross.env.board import Board
from doublecross.env.engine import as_moves
from doublecross.env.positions import Agent
from doublecross.env.render import RENDER_MODES, check_render_mode, render
from doublecross.env.versus import Versus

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
        opponent: Agent | str = "hard",
        seat: str = "random",
        reward: str = "boxes",
        strict: bool = False,
        render_mode: str | None = None,
    ) -> None:
        board = Board(rows, cols)
        self.num_envs = num_envs
        self.render_mode = check_render_mode(render_mode)
        self._versus = Versus(board, num_envs, opponent, seat, reward, strict)
        self.single_observation_space = self._versus.observation_space()
        self.single_action_space = Discrete(board.num_lines)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        super().reset(seed=seed)
        self._versus.start(np.arange(self.num_envs), self.np_random)
        return self._versus.observe(), self._info()

    def step(
        self, actions: NDArray[np.int64]
    ) -> tuple[Observations, NDArray[np.float64], Flags, Flags, dict[str, Any]]:
        versus = self._versus
        ended = versus.ended
        playing = np.flatnonzero(~ended)
        rewards = versus.step(as_moves(actions, self.num_envs)[playing], playing, self.np_random)
        if ended.any():
            versus.start(np.flatnonzero(ended), self.np_random)
        truncated = np.zeros(self.num_envs, dtype=np.bool_)
        return versus.observe(), rewards, versus.ended, truncated, self._info()

    def action_masks(self) -> NDArray[np.int8]:
        """`[N, L]`: 1 for each legal action."""
        return self._versus.masks()

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        games = self._versus.games
        return tuple(render(games, self.render_mode, game) for game in range(self.num_envs))

    def _info(self) -> dict[str, Any]:
        info = {
            "action_mask": self.action_masks(),
            "seat": self._versus.seat.copy(),
            "outcome": self._versus.outcome(),
            "illegal_action": self._versus.forfeited.copy(),
        }
        # Gymnasium's convention: `_key` says which environments have `key`.
        return info | {f"_{key}": np.ones(self.num_envs, dtype=np.bool_) for key in info}
