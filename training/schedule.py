"""Everything that changes over a run, as pure functions of the config and its counters."""

from dataclasses import dataclass
from typing import NamedTuple

from doublecross.env import Board
from doublecross.training.config import TrainConfig

_RAMP = 1.15  # how fast updates grow from `ppo.first_games` to `ppo.games`
_DOUBLED_EVERY = 150  # updates; by then the long chain rule is learnt
_SEARCH_FROM = 0.1  # of the budget
_FADING = 0.4, 0.8  # of the budget
_FOCUSED_FROM = 130  # updates
_MEAN_SPAN = 0.15  # of the updates so far
_GOLDEN_RATIO = (1 + 5**0.5) / 2


@dataclass
class Counters:
    """Totals across resumes. A step is one line drawn in a training game, by either side."""

    step: int = 0
    updates: int = 0
    seconds: float = 0.0
    checkpoint_step: int = 0
    evaluation_step: int = 0


class Batches(NamedTuple):
    """Each process's games in an update and positions in a step, and how often both double."""

    games: int
    minibatch: int
    doublings: int = 0


def budget_spent(config: TrainConfig, counters: Counters) -> float:
    """From 0 to 1, by whichever bound is nearer. Setting `steps` turns off the default minutes."""
    if config.steps is None:
        return min(1.0, counters.seconds / (60 * (config.minutes or config.default_minutes)))
    by_time = counters.seconds / (60 * config.minutes) if config.minutes else 0.0
    return min(1.0, max(by_time, counters.step / config.steps))


def finished(config: TrainConfig, counters: Counters) -> bool:
    return budget_spent(config, counters) >= 1


def growth(batches: Batches, counters: Counters) -> int:
    """How many times their first size the batches are.

    Many small steps teach a new network most. Later, larger ones lose little, and fill a GPU.
    """
    return 1 << min(batches.doublings, counters.updates // _DOUBLED_EVERY)


def board_of_update(config: TrainConfig, counters: Counters) -> Board:
    """Each update is on one board. Multiples of the golden ratio spread out the boards' turns."""
    own, *others = config.boards
    place, share = 1 - counters.updates * _GOLDEN_RATIO % 1, config.other_boards_share
    return others[int(place / share * len(others))] if others and place < share else own


def scaled_for(board: Board, config: TrainConfig, games: int) -> int:
    """As many as take the time of `games` on the run's own board, and never more than `games`.

    A larger board has more moves in a game, and each takes longer.
    """
    return max(1, round(games * min(1, config.board.num_lines / board.num_lines) ** 2))


def games_in_update(
    config: TrainConfig, counters: Counters, batches: Batches, processes: int
) -> int:
    """How many games each process plays.

    The first updates are small: a full one would leap over the ladder's lowest levels.
    """
    most = batches.games * growth(batches, counters)
    games = min(most, round(config.ppo.first_games * _RAMP ** min(counters.updates, 200)))
    games = scaled_for(board := board_of_update(config, counters), config, games)
    if config.steps is not None:
        games = min(games, -((counters.step - config.steps) // (processes * board.num_lines)))
    return games


def learning_rate(config: TrainConfig, counters: Counters) -> float:
    ppo = config.ppo
    warmth = min(1.0, (counters.updates + 1) / (ppo.warmup_updates + 1))
    return warmth * _anneal(ppo.learning_rate, ppo.final_learning_rate, config, counters)


def entropy_bonus(config: TrainConfig, counters: Counters) -> float:
    return _anneal(config.ppo.entropy, config.ppo.final_entropy, config, counters)


def teacher_weight(config: TrainConfig, counters: Counters) -> float:
    """It fades, to leave more of each step to PPO, which alone can teach the opening."""
    return config.teacher.weight * (1 - config.teacher.fade * _faded(config, counters))


def shortest_opening(config: TrainConfig, counters: Counters) -> float:
    return config.ppo.shortest_opening * (1 - config.ppo.opening_fade * _faded(config, counters))


def share_of_mean(config: TrainConfig, counters: Counters) -> float:
    """What an update counts for in the mean of the weights.

    The mean takes out the noise of a high learning rate, so it shortens to nothing as that falls.
    """
    return 1 / (1 + counters.updates * _anneal(_MEAN_SPAN, 0, config, counters))


def focus(counters: Counters) -> float:
    """From 0 to 1: how far the hard solved positions are favoured.

    The long chain rule is learnt suddenly, from easy ones. Favouring the hard ones puts that off.
    """
    return min(1.0, counters.updates / _FOCUSED_FROM) ** 3


def search_due(config: TrainConfig, counters: Counters) -> bool:
    """A search by a network that cannot yet tell who wins would teach it noise."""
    teacher = config.teacher
    ready = _anneal(0, 1, config, counters) >= _SEARCH_FROM
    return teacher.enabled and teacher.search_moves > 0 and ready


def checkpoint_due(config: TrainConfig, counters: Counters) -> bool:
    return counters.step >= config.checkpoint_growth * counters.checkpoint_step


def evaluation_due(config: TrainConfig, counters: Counters) -> bool:
    """Every `evaluation.every_steps`, but at least each eightfold, and at most each 2%."""
    last = counters.evaluation_step
    return counters.step >= min(8 * last, max(last + config.evaluation.every_steps, 1.02 * last))


def curves_due(counters: Counters) -> bool:
    """Points thin out as a run grows, so that the curves' size follows the log of its length."""
    return counters.updates % (1 + counters.updates // 1000) == 0


def _faded(config: TrainConfig, counters: Counters) -> float:
    """From 0 to 1, late: early moves can be judged only by one who plays the rest well."""
    start, end = _FADING
    done = 0 if config.has_own_ways else _anneal(0, 1, config, counters)
    return min(1.0, max(0.0, (done - start) / (end - start)))


def _anneal(start: float, end: float, config: TrainConfig, counters: Counters) -> float:
    # Where steps are bounded they alone count, so that the clock plays no part in the weights.
    done = counters.step / config.steps if config.steps else budget_spent(config, counters)
    return start + (end - start) * done
