"""The PettingZoo environment: two learners, `blue` and `red`, who take turns."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv

from doublecross.core.board import Board
from doublecross.core.rules import SEATS
from doublecross.env.episodes import Episodes
from doublecross.env.render import RENDER_MODES, check_render_mode, render

_ONLY_GAME = np.zeros(1, dtype=np.int64)


class DotsAndBoxesAECEnv(AECEnv):  # type: ignore[misc]
    """After a capture the same agent is selected again. The two rewards sum to zero."""

    metadata = {  # noqa: RUF012
        "name": "doublecross_dots_and_boxes_v0",
        "render_modes": RENDER_MODES,
        "render_fps": 4,
        "is_parallelizable": False,
    }

    def __init__(
        self,
        *,
        rows: int = 5,
        cols: int = 5,
        reward: str = "boxes",
        strict: bool = False,
        render_mode: str | None = None,
    ) -> None:
        super().__init__()
        board = Board(rows, cols)
        self.render_mode = check_render_mode(render_mode)
        self.possible_agents = list(SEATS)
        self._episodes = Episodes(board, 1, reward, strict)
        self.action_spaces = {agent: spaces.Discrete(board.num_lines) for agent in SEATS}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=self._episodes.observation_space(),
                action_mask=spaces.Box(0, 1, (board.num_lines,), np.int8),
            )
            for agent in SEATS
        }

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self._episodes.reset(_ONLY_GAME)
        self.agents = list(SEATS)
        self.agent_selection = SEATS[0]
        self.rewards = dict.fromkeys(SEATS, 0.0)
        self._cumulative_rewards = dict.fromkeys(SEATS, 0.0)
        self.terminations = dict.fromkeys(SEATS, False)
        self.truncations = dict.fromkeys(SEATS, False)
        self.infos = {agent: {"outcome": 0, "illegal_action": False} for agent in SEATS}

    def observe(self, agent: str) -> dict[str, NDArray[Any]]:
        seat = np.array([SEATS.index(agent)])
        to_move = np.int8(self._episodes.games.mover[0] == seat[0])
        return {
            "observation": self._episodes.observe(seat)[0],
            "action_mask": self._episodes.masks()[0] * to_move,
        }

    def step(self, action: Any) -> None:
        mover, episodes = self.agent_selection, self._episodes
        if self.terminations[mover]:
            self._was_dead_step(action)
            return
        episodes.seat[0] = SEATS.index(mover)
        other = SEATS[1 - episodes.seat[0]]
        before = episodes.earned()[0]
        episodes.play(action, _ONLY_GAME)
        reward, outcome = int(episodes.earned()[0] - before), int(episodes.outcome()[0])

        self.rewards = {mover: float(reward), other: float(-reward)}
        self.terminations = dict.fromkeys(SEATS, bool(episodes.ended[0]))
        self.infos = {
            mover: {"outcome": outcome, "illegal_action": bool(episodes.forfeited[0])},
            other: {"outcome": -outcome, "illegal_action": False},
        }
        self._cumulative_rewards[mover] = 0.0
        self._accumulate_rewards()
        self.agent_selection = SEATS[episodes.games.mover[0]]

    def render(self) -> Any:
        return render(self._episodes.games, self.render_mode) if self.render_mode else None

    def close(self) -> None:
        """There is nothing to release."""
