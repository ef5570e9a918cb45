"""From training runs to a rated ladder: choose the levels, then rate them on fresh games."""

from collections.abc import Sequence
from pathlib import Path

from doublecross.agents.scripted import SCRIPTED, YARDSTICKS
from doublecross.agents.storage import hashed_name
from doublecross.arena.candidates import load_candidates
from doublecross.arena.ladder import LADDER, Ladder, Level
from doublecross.arena.ladder_config import EVEN, TARGETS, LadderConfig
from doublecross.arena.selection import Selection
from doublecross.arena.tournament import Progress, Tournament, quietly, round_robin
from doublecross.env import Agent

_SELECTION_STREAM, _RATING_STREAM = 201, 202


def calibrate(
    runs: Sequence[Path], out: Path, config: LadderConfig, seed: int, progress: Progress = quietly
) -> Ladder:
    """Build a ladder from the runs' checkpoints, and write it to `out`."""
    LADDER.check_destination(out)
    candidates = load_candidates(runs)
    board = candidates[0].agent.weights.board
    selection = Selection(candidates, config, (seed, _SELECTION_STREAM), progress)
    picks = dict(zip(TARGETS, selection.choose(TARGETS), strict=True))

    players: dict[str, Agent] = {name: pick.agent for name, pick in picks.items()}
    players |= {SCRIPTED[name].name: SCRIPTED[name] for name in YARDSTICKS}
    rated = round_robin(players, board, config.rating_games, (seed, _RATING_STREAM), progress)

    levels, files = [], {}
    for number, (name, pick) in enumerate(picks.items(), start=1):
        data = pick.agent.weights.to_bytes()
        file = hashed_name(name, data, ".safetensors")
        files[file] = data
        level = Level(
            level=number,
            name=name,
            file=file,
            temperature=pick.agent.temperature,
            fingerprint=pick.agent.fingerprint,
            source={"run": pick.run.name, "step": pick.agent.weights.step},
            elo=rated.ratings[name].elo,
            interval=list(rated.ratings[name].interval),
            target=TARGETS[name],
            target_met=meets_target(name, rated, config),
        )
        levels.append(level)
    ladder = Ladder(out, board, levels, {"seed": seed} | rated.to_json())
    ladder.save(files)
    return ladder


def meets_target(name: str, rated: Tournament, config: LadderConfig) -> bool:
    """Whether a level is clearly above the one below, and close enough to its own target."""
    names, target = list(TARGETS), TARGETS[name]
    index = names.index(name)
    if index > 0:
        below = names[index - 1]
        rises = rated.ratings[name].elo > rated.ratings[below].elo
        if not rises or rated.score(name, below) < config.min_step:
            return False
    if target in SCRIPTED:
        miss = rated.score(name, SCRIPTED[target].name) - 0.5
    elif target == EVEN:
        miss = (rated.score(name, names[index - 1]) - rated.score(names[index + 1], name)) / 2
    else:
        miss = 0.0
    return round(abs(miss), 9) <= config.tolerance
