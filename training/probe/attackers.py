"""Training attackers against a bot, and judging the best of them on fresh games."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

from joblib import cpu_count

from doublecross.agents.network.agent import NeuralAgent
from doublecross.agents.players import own_board, try_out
from doublecross.agents.protocols import closing
from doublecross.agents.specs import load_agent, resolve, spec_of
from doublecross.arena.games.links import position_fragment
from doublecross.arena.ladder.directory import Ladder
from doublecross.arena.matches.blocks import Match
from doublecross.core.board import as_board
from doublecross.core.checks import MAX_SEED, check_range, whole_number
from doublecross.core.errors import DoublecrossError, refusing_system_errors
from doublecross.core.progress import Progress, quietly
from doublecross.env import Agent, Board, format_move
from doublecross.parallel.threads import helper_threads
from doublecross.storage import AnyPath, Document, user_path
from doublecross.training.config import (
    EvaluationConfig,
    OpponentsConfig,
    PPOConfig,
    TeacherConfig,
    TrainConfig,
)
from doublecross.training.probe import GAMES, MINUTES, MOST_GAMES, PAGE
from doublecross.training.probe.openings import Attack, play_attack
from doublecross.training.run import directory
from doublecross.training.trainer import StoppedError, train_stage

_ATTACKERS = 4
# An attacker plays well already, and has only seconds to find where the bot does not.
_PPO = PPOConfig(
    games=128,
    first_games=128,
    learning_rate=1.5e-4,
    final_learning_rate=3e-5,
    warmup_updates=4,
    opening_share=0,
    varied_opening=0,
)
_STREAM = 107


@dataclass(frozen=True)
class Probe:
    """What the best attacker found.

    Attributes:
        start: The spec of the network that the attackers started from.
        attacker: A spec that plays as the best of them did.
        attack: Its games, which played no part in choosing it.
        trials: The games by which it was chosen, for each attacker's spec.
    """

    bot: str
    board: Board
    start: str
    attacker: str
    attack: Attack
    trials: dict[str, Attack]

    def to_json(self, page: str = PAGE) -> Document:
        """The links lead to the play page at this address."""
        openings = [
            asdict(opening)
            | {"moves": [format_move(self.board, line) for line in opening.moves]}
            | {"link": page + position_fragment(self.board, opening.moves)}
            for opening in self.attack.openings
        ]
        return {
            "bot": self.bot,
            "board": str(self.board),
            "start": self.start,
            **_figures(self.attacker, self.attack),
            "openings": openings,
            "trials": [_figures(*each) for each in self.trials.items()],
        }


@refusing_system_errors()
def probe_bot(
    bot: AnyPath,
    out: AnyPath,
    *,
    minutes: float = MINUTES,
    games: int = GAMES,
    board: Board | str | None = None,
    seed: int = 0,
    progress: Progress | None = None,
    should_stop: Callable[[], bool] = lambda: False,
) -> Probe:
    """Train attackers in `out` for `minutes` in all, resuming whatever probe is there.

    Raises:
        StoppedError: If `should_stop` says so.
    """
    check_range("minutes", minutes, 0, open_low=True)
    games = whole_number("games", games, 2, MOST_GAMES)
    seed = whole_number("seed", seed, 0, MAX_SEED)
    if not str(out).strip():
        raise DoublecrossError("out must name a directory")
    spec, tell = spec_of(bot).strip(), progress or quietly
    player = resolve(spec)
    board = own_board({spec: player.agent}) if board is None else as_board(board)
    spec = player.namesakes.get(board, spec)
    with closing([agent := player.on(board).agent]):
        try_out(spec, agent, board)
        start = spec if isinstance(agent, NeuralAgent) else Ladder.shipped().levels[-1].name.lower()
        runs = [
            _run(n, spec, start, user_path(out), minutes, board, seed) for n in range(_ATTACKERS)
        ]
        _check_resumes(runs[0])

        def play(attacker: str, games: int, *stream: int) -> Attack:
            if should_stop():
                raise StoppedError(f"saved {out}; the same out resumes it")
            return _attack(load_agent(attacker), agent, games, board, [seed, _STREAM, *stream])

        trials = {}
        for number, run in enumerate(runs):
            train_stage(run, _part_of(tell, number), should_stop, is_last_stage=True)
            attacker = f"{spec_of(Path(run.out))},temperature=0"
            trials[attacker] = play(attacker, max(2, games // _ATTACKERS), 1 + number)
        best = max(trials, key=lambda attacker: _threat(trials[attacker]))
        tell("playing the best attacker", 1)
        return Probe(spec, board, start, best, play(best, games, 0), trials)


def _run(
    number: int, bot: str, start: str, out: Path, minutes: float, board: Board, seed: int
) -> TrainConfig:
    return TrainConfig(
        out / f"attacker-{number + 1}",
        seed=(seed * _ATTACKERS + number) % (MAX_SEED + 1),
        init=start,
        minutes=minutes / _ATTACKERS,
        checkpoint_growth=10,
        board=board,
        ppo=_PPO,
        teacher=TeacherConfig(enabled=False),
        opponents=OpponentsConfig(fixed_share=1, fixed=[bot]),
        evaluation=EvaluationConfig(games=50, exam_positions=0, score=f"wins/{bot}"),
    )


def _check_resumes(first: TrainConfig) -> None:
    """A run may change its opponents, but a probe may not change its bot."""
    if not directory.has_state(run := Path(first.out)):
        return
    stored = directory.load(run)[0].config
    if (bots := stored["opponents"]["fixed"]) != first.opponents.fixed:
        cause = f"it is a probe of {', '.join(bots)}"
    elif stored["seed"] != first.seed:
        cause = "it began with another seed"
    else:
        return
    raise DoublecrossError(f"cannot resume {run.parent}: {cause}; give another out")


def _attack(attacker: Agent, bot: Agent, games: int, board: Board, seed: list[int]) -> Attack:
    with helper_threads(cpu_count() - 1):
        return play_attack(Match(attacker, bot, games, board, seed))


def _threat(attack: Attack) -> float:
    """Its score, with the gain of its best opening of each length counted again."""
    gains = {len(opening.moves): opening.gain for opening in reversed(attack.openings)}
    return attack.result.score + sum(gains.values())


def _part_of(progress: Progress, number: int) -> Progress:
    return lambda doing, done: progress(
        f"attacker {number + 1} of {_ATTACKERS}: {doing}", (number + done) / _ATTACKERS
    )


def _figures(attacker: str, attack: Attack) -> Document:
    result = attack.result
    return {
        "attacker": attacker,
        "games": result.games,
        "score": result.score,
        "interval": list(result.share("score").interval),
        "repeats": {str(length): share for length, share in attack.repeats.items()},
    }
