"""How closely an imitation copies its source, from 3,000 games of each of three players."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from people import Person, records, write_games
from tables import percent, table

from doublecross.agents import load_agent
from doublecross.arena import play_match
from doublecross.arena.games.habits import HABIT_OPPONENTS, HABITS
from doublecross.arena.ladder.games.table import Context, Table
from doublecross.env import Agent, Board
from doublecross.parallel.workers import Workers
from doublecross.training import ImitateConfig, TrainConfig, train

GAMES, SEED = 2000, 1000
BOTS = "Nova", "Zhao", "Juno"
SOURCES = {
    "Hasty": Person(lapses=0.07, counts=0.3),
    "Daring": Person(lapses=0.025, counts=0.85, sacrifices=0.07),
    "Steady": Person(lapses=0.012, counts=0.95, deals=0.6),
}
HEADINGS = "", "Against Medium", "Against Hard", *(h.title.capitalize() for h in HABITS.values())


def figures(agent: Agent) -> list[float]:
    """Its scores against Medium and Hard, and its habits as a ladder measures them."""
    scores = [
        play_match(agent, load_agent(b), games=GAMES, seed=SEED).score for b in ("medium", "hard")
    ]
    games = Table(Context(SEED, Workers(1)), Board(), "habits", {"bot": agent})
    games.play({("bot", opponent): GAMES for opponent in HABIT_OPPONENTS}, "")
    return [*scores, *games.habits("bot").values()]


def imitate(out: Path, name: str, args: argparse.Namespace) -> Path:
    played = (records(name, SOURCES[name], bot, 1000, [args.seed, n]) for n, bot in enumerate(BOTS))
    write_games(log := out / f"{name}.jsonl", [game for games in played for game in games])
    source = ImitateConfig(games=[str(log)])
    train(TrainConfig(out / name, seed=args.seed, minutes=args.minutes, imitate=source))
    return out / name


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=1, help="for each run (1)")
    parser.add_argument("--seed", type=int, default=4301)
    args, rows = parser.parse_args(), []
    with TemporaryDirectory() as scratch:
        for name, person in SOURCES.items():
            copy = load_agent(imitate(Path(scratch), name, args))
            rows += [
                [name, *percent(*figures(person))],
                ["its imitation", *percent(*figures(copy))],
            ]
    table(HEADINGS, rows)


if __name__ == "__main__":
    main()
