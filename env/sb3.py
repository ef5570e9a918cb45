"""The batched environment as a `VecEnv` of Stable-Baselines3, which the extra `sb3` installs."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from doublecross.env.vector import DotsAndBoxesVectorEnv, Observations

_METHODS = "action_masks", "set_opponent"


class DotsAndBoxesVecEnv(VecEnv):
    """It takes the options of `gymnasium.make_vec`. A game restarts in the step that ends it."""

    def __init__(self, num_envs: int = 1, **options: Any) -> None:
        self._env = env = DotsAndBoxesVectorEnv(num_envs, **options)
        self._actions = np.zeros(num_envs, np.int64)
        super().__init__(num_envs, env.single_observation_space, env.single_action_space)

    def reset(self) -> Observations:
        observations, _ = self._env.reset(seed=self._seeds[0], options=self._options[0])
        self._reset_seeds()
        self._reset_options()
        return observations

    def step_async(self, actions: NDArray[np.int64]) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, terminated, truncated, info = self._env.step(self._actions)
        ended = terminated | truncated
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for game in np.flatnonzero(ended):
            infos[game] = {key: info[key][game] for key in ("seat", "outcome", "illegal_action")}
            infos[game]["terminal_observation"] = observations[game]
            infos[game]["TimeLimit.truncated"] = bool(not terminated[game])
        if ended.any():
            observations, _ = self._env.reset(options={"reset_mask": ended})
        return observations, rewards.astype(np.float32), ended, infos

    def set_opponent(self, opponent: Any) -> None:
        self._env.set_opponent(opponent)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        return self._chosen(self._env.call(method_name, *args, **kwargs), indices)

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return self._chosen(self._env.get_attr(attr_name), indices)

    def has_attr(self, attr_name: str) -> bool:
        return attr_name in _METHODS or super().has_attr(attr_name)

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise AttributeError("the games share one engine, so they have no attributes of their own")

    def env_is_wrapped(self, wrapper_class: Any, indices: VecEnvIndices = None) -> list[bool]:
        return self._chosen([False] * self.num_envs, indices)

    def get_images(self) -> Sequence[Any]:
        return self._env.call("render")

    def close(self) -> None:
        self._env.close()

    def _chosen(self, values: Sequence[Any], indices: VecEnvIndices) -> list[Any]:
        return [values[index] for index in self._get_indices(indices)]
