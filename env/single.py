"""The Gymnasium environment: one learner against one opponent."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from doublecross.core.board import Board
from doublecross.env.opponents import Opponents
from doublecross.env.render import RENDER_MODES, check_render_mode, render
from doublecross.env.versus import Start, Versus, read_start

Observation = NDArray[np.float32]
_ONLY_GAME = np.zeros(1, dtype=np.int64)


class DotsAndBoxesEnv(gymnasium.Env[Observation, np.int64]):
    """`step` returns when it is the learner's turn again, or the game has ended."""

    metadata = {"render_modes": RENDER_MODES, "render_fps": 4}  # noqa: RUF012

    def __init__(
        self,
        *,
        rows: int = 5,
        cols: int = 5,
        opponent: Opponents = "hard",
        seat: str = "random",
        reward: str = "boxes",
        strict: bool = False,
        render_mode: str | None = None,
        observation: str = "lines",
        start: Start = None,
    ) -> None:
        board = Board(rows, cols)
        self.render_mode = check_render_mode(render_mode)
        self._versus = Versus(board, 1, opponent, seat, reward, strict, observation, start)
        self.observation_space = self._versus.observation_space()
        self.action_space = gymnasium.spaces.Discrete(board.num_lines)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        starts = read_start(self._versus.games.board, (options or {}).get("start"))
        self._versus.start(_ONLY_GAME, self.np_random, starts)
        return self._versus.observe()[0], self._info()

    def step(self, action: np.int64) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        versus = self._versus
        reward = versus.step(action, _ONLY_GAME, self.np_random)
        return versus.observe()[0], float(reward[0]), bool(versus.ended[0]), False, self._info()

    def set_opponent(self, opponent: Opponents) -> None:
        """Episodes that begin from now on have this opponent, or one from this list."""
        self._versus.rivals.replace(opponent)

    def action_masks(self) -> NDArray[np.int8]:
        """`[L]`: 1 for each legal action. sb3-contrib looks for this name."""
        mask: NDArray[np.int8] = self._versus.masks()[0]
        return mask

    def render(self) -> Any:
        return render(self._versus.games, self.render_mode) if self.render_mode else None

    def close(self) -> None:
        self._versus.rivals.close()

    def _info(self) -> dict[str, Any]:
        return {
            "action_mask": self.action_masks(),
            "seat": int(self._versus.seat[0]),
            "outcome": int(self._versus.outcome()[0]),
            "illegal_action": bool(self._versus.forfeited[0]),
        }
