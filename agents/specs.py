"""Agent specs: the short texts that name a player, such as `hard` or `runs/a@4096`.

Other folders add kinds of spec through the entry point group `doublecross.agent_specs`. Each is a
function from a spec, less its options, to a `Player`, or to None if the spec is not of its kind.
"""

import math
import os
import re
from dataclasses import dataclass, field, replace
from importlib.metadata import entry_points
from pathlib import Path

from doublecross.agents.mirror import MIRROR
from doublecross.agents.outside.engine import OutsideEngine
from doublecross.agents.outside.outsider import MOVE_SECONDS
from doublecross.agents.outside.user_class import UserClass
from doublecross.agents.perfect import PerfectAgent
from doublecross.agents.policy import MAX_TEMPERATURE
from doublecross.agents.protocols import CanSearch, HasFingerprint, HasTemperature
from doublecross.agents.runs import (
    find_runs,
    list_checkpoints,
    require_best,
    require_checkpoints,
    whole_checkpoints,
)
from doublecross.agents.scripted import SCRIPTED
from doublecross.core.board import Board
from doublecross.core.checks import read_count
from doublecross.core.errors import DoublecrossError, quote
from doublecross.core.manifest import MANIFEST, Manifest
from doublecross.core.solver.engine import MAX_EVALUATIONS, MAX_FREE_LINES
from doublecross.env.positions import Agent
from doublecross.storage import AnyPath, user_path

_MAX_LENGTH = 4096
_OPTION = re.compile(r"(.*),\s*(\w+)\s*=\s*([^/\\=]*)", re.S)
_PERFECT = re.compile(r"perfect(?:\s*@\s*([^/\\]*))?", re.I)
_AT_ALL = re.compile(r"(.+)@(?:all|last ?([0-9]{1,9}))((?:,[^/]*)?)", re.I | re.S)
_AT_BEST = re.compile(r"(.+)@best", re.I | re.S)
_AT_STEP = re.compile(r"(.+)@([0-9][0-9_,]{0,30})", re.S)


@dataclass(frozen=True)
class Player:
    """What a spec resolved to.

    Attributes:
        untuned: Whether it is a checkpoint that was given no temperature.
        namesakes: For a shipped bot, the spec of the bot with its name on each other board.
    """

    agent: Agent
    origin: str
    untuned: bool = field(default=False, kw_only=True)
    namesakes: dict[Board, str] = field(default_factory=dict, kw_only=True)

    def __str__(self) -> str:
        details = [self.origin]
        if isinstance(self.agent, HasTemperature):
            details.append(f"temperature {self.agent.temperature:g}")
        if isinstance(self.agent, HasFingerprint):
            details.append(f"hash {self.agent.fingerprint[:12]}")
        return ", ".join(details)

    def on(self, board: Board) -> "Player":
        """The player that its spec means on this board."""
        return resolve(self.namesakes[board]) if board in self.namesakes else self

    def as_in_training(self) -> "Player":
        """An untuned checkpoint at temperature 1, as some stored tournaments and runs played it."""
        if self.untuned and isinstance(self.agent, HasTemperature):
            return replace(self, agent=self.agent.at(1.0))
        return self


def load_agent(spec: AnyPath) -> Agent:
    """Return the agent that a spec names.

    Raises:
        DoublecrossError: If it names none, or names a damaged file.
    """
    return resolve(spec_of(spec)).agent


def load_agents(spec: AnyPath) -> list[Agent]:
    """The one that it names, or for `RUN@all` and `RUN@last10` one for each checkpoint."""
    return [resolve(each).agent for each in expand(spec_of(spec))]


def spec_of(text: AnyPath) -> str:
    """A spec as it is, or one for a path: `Path("juno")` is a file, and not the shipped bot."""
    if isinstance(text, str):
        return text
    path = os.fspath(text)
    return path if os.sep in path else f".{os.sep}{path}"


def expand(spec: str) -> list[str]:
    """`RUN@all` or `RUN@last10` as a spec for each whole checkpoint, and a sweep as one a run.

    Any other stands as it is.
    """
    if runs := _runs_of_sweep(spec):
        return [*map(spec_of, runs)]
    every = _AT_ALL.fullmatch(spec.strip())
    if every is None or _exists(spec) or not _exists(every[1]):
        return [spec]
    run = user_path(every[1])
    whole = {path for path, _ in whole_checkpoints(run, "leaving it out")}
    steps = [step for step, path in require_checkpoints(run).items() if path in whole]
    count = len(steps) if every[2] is None else int(every[2])
    if not count:
        raise DoublecrossError(f"{spec} names no checkpoint: write @last1 or more")
    return [f"{every[1]}@{step}{every[3]}" for step in steps[-count:]]


def _runs_of_sweep(spec: str) -> list[Path]:
    if not _exists(spec) or (runs := find_runs([user_path(spec)])) == [user_path(spec)]:
        return []
    try:
        resolve(spec)  # a name wins over a path
    except DoublecrossError:
        return runs
    return []


def resolve(spec: str, move_seconds: float = MOVE_SECONDS) -> Player:
    """`move_seconds` is the time that an outside engine or a user's class has for a move."""
    spec = spec.strip()
    if not 0 < len(spec) <= _MAX_LENGTH or "\0" in spec:
        raise _unknown(spec)
    kind, colon, rest = spec.partition(":")
    if colon and kind.lower() == "cmd":
        return Player(OutsideEngine(rest.strip(), move_seconds), "an outside engine")
    if colon and kind.lower() == "py":
        return Player(UserClass(rest.strip(), move_seconds), "a Python agent")
    try:
        base, options = _split_options(spec)
    except DoublecrossError as error:
        try:  # a sweep's directories look like `seed=1,minutes=2`, and may come before `@STEP`
            return _resolve_name(spec)
        except DoublecrossError:
            raise error from None
    player = _resolve_name(base)
    if "temperature" in options:
        from doublecross.agents.network.agent import NeuralAgent

        if not isinstance(player.agent, NeuralAgent):
            raise DoublecrossError(
                f"only a checkpoint or a ladder's bot takes a temperature: {base} is "
                f"{player.origin}"
            )
        agent = player.agent.at(options["temperature"])
        player = replace(player, agent=agent, untuned=False, namesakes={})
    if "search" in options and not isinstance(player.agent, CanSearch):
        raise DoublecrossError(f"only a single network can search: {base} is {player.origin}")
    if isinstance(player.agent, CanSearch) and (evaluations := int(options.get("search", 0))):
        origin = f"{player.origin}, searching {evaluations:,} positions a move"
        return Player(player.agent.searching(evaluations), origin, untuned=player.untuned)
    return player


def _split_options(spec: str) -> tuple[str, dict[str, float]]:
    options: dict[str, float] = {}
    while (option := _OPTION.fullmatch(spec)) and not _exists(spec):
        key, value = option[2].lower(), option[3]
        if key not in ("temperature", "search"):
            if options:  # it may be part of a sweep's directory
                break
            raise DoublecrossError(
                f"unknown option {quote(option[2])}: a spec takes only temperature=T and search=N"
            )
        if key in options:
            raise DoublecrossError(f"a spec takes {key} only once")
        options[key] = _temperature(value) if key == "temperature" else _evaluations(value)
        spec = option[1].strip()
    return spec, options


def _evaluations(value: str) -> int:
    count = read_count(value)
    if count is None or not 0 <= count <= MAX_EVALUATIONS:
        raise DoublecrossError(
            f"search must be a whole number from 0 to {MAX_EVALUATIONS}, got {quote(value)}"
        )
    return count


def _temperature(value: str) -> float:
    try:
        temperature = float(value)
    except ValueError:
        temperature = math.nan
    if not 0 <= temperature <= MAX_TEMPERATURE:
        raise DoublecrossError(
            f"temperature must be a number from 0 to {MAX_TEMPERATURE:g}, got {quote(value)}"
        )
    return temperature


def _resolve_name(spec: str) -> Player:
    if bot := SCRIPTED.get(spec.lower()):
        return Player(bot, f"the scripted bot {bot.name}")
    if spec.lower() == MIRROR.name.lower():
        return Player(MIRROR, "Hard, but copying its opponent while it can")
    if perfect := _PERFECT.fullmatch(spec):
        return _perfect(perfect[1] or "")
    for kind in entry_points(group="doublecross.agent_specs"):
        player: Player | None = kind.load()(spec)
        if player is not None:
            return player
    path = _find_checkpoint(spec)

    # Imported late, because scripted bots play without torch.
    from doublecross.agents.network.bot_files import load_bot

    return Player(load_bot(path), f"the checkpoint {path}", untuned=True)


def _perfect(horizon: str) -> Player:
    if not re.fullmatch("[0-9]{1,3}", horizon) or int(horizon) > MAX_FREE_LINES:
        raise DoublecrossError(
            f"perfect@N needs N, the free lines from which it is exact: 0 to {MAX_FREE_LINES}, "
            f"got {quote(horizon)}"
        )
    return Player(PerfectAgent(int(horizon)), f"Hard, then exact from {int(horizon)} free lines")


def _find_checkpoint(spec: str) -> Path:
    if _exists(spec):
        path = user_path(spec)
        if not list_checkpoints(path):
            _refuse_several(spec, path)
        return next(whole_checkpoints(path))[0] if path.is_dir() else path
    if (best := _AT_BEST.fullmatch(spec)) and _exists(best[1]):
        return require_best(user_path(best[1]))
    if (several := _AT_ALL.fullmatch(spec)) and _exists(several[1]):
        raise DoublecrossError(f"{spec} is several players, and here one is wanted")
    at_step = _AT_STEP.fullmatch(spec)
    if at_step is None or not _exists(at_step[1]):
        raise _unknown(spec)
    run, step = user_path(at_step[1]), int(re.sub("[_,]", "", at_step[2]))
    checkpoints = require_checkpoints(run)
    if step not in checkpoints:
        nearest = min(checkpoints, key=lambda saved: abs(saved - step))
        raise DoublecrossError(f"{run} has no checkpoint at step {step}; the nearest is {nearest}")
    return checkpoints[step]


def _refuse_several(spec: str, path: Path) -> None:
    """If the directory holds several players, say how to name one."""
    if (path / MANIFEST).is_file():
        kind, example = "a bundle", f"{spec}:{Manifest.load(path).bots[-1].name.lower()}"
    elif (path / "ladder.json").is_file():
        kind, example = "a ladder", f"{spec}:level1"
    elif (runs := find_runs([path])) and runs != [path]:
        kind, example = "a directory of runs", str(runs[0])
    else:
        return
    raise DoublecrossError(f"{spec} is {kind}: name one of its bots, as in {example}")


def _exists(text: str) -> bool:
    return bool(text) and os.path.exists(user_path(text))  # noqa: PTH110 (pathlib may raise)


def _unknown(spec: str) -> DoublecrossError:
    return DoublecrossError(
        f"unknown agent {quote(spec, 200)}: expected {', '.join(SCRIPTED)}, mirror, a shipped bot "
        "such as juno or level4.5, perfect@N, a checkpoint, RUN, RUN@STEP, RUN@best, LADDER:NAME, "
        "BUNDLE:NAME, cmd:COMMAND or py:module:attribute"
    )
