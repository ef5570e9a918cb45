"""How like their sources the new bots are. Each job prints a table.

games    three sources, 3,000 games each, and the exported imitation of each
silent   the same sources, from games in which no box is ever offered early
agents   Hard and a bot of MaskablePPO's, each distilled
hold     an imitation, trained on by PPO while held near itself
styles   the built-in styles, each beside an ordinary bot of its strength
site     a ladder from a simulated site, and how well its levels predict their groups' moves
memory   a million games
"""

import argparse
import json
import resource
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
from people import Person, records, write_games
from sb3_contrib import MaskablePPO
from tables import percent, table

from doublecross.agents import load_agent
from doublecross.agents.careless import CARELESS
from doublecross.arena import Ladder, LadderConfig, play_match, play_tournament
from doublecross.arena.games.habits import HABIT_OPPONENTS, HABITS
from doublecross.arena.ladder.games.table import Context, Table
from doublecross.env import Agent, Board
from doublecross.env.sb3 import DotsAndBoxesVecEnv
from doublecross.export import export_networks
from doublecross.parallel.workers import Workers
from doublecross.pipeline import run_pipeline
from doublecross.training import ImitateConfig, PPOConfig, StyleConfig, TrainConfig, train
from doublecross.training.imitation.examples import Examples
from doublecross.training.imitation.reading import read_demonstrations

GAMES, SEED = 2000, 1000
SOURCES = {
    "Hasty": Person(lapses=0.07, counts=0.3),
    "Daring": Person(lapses=0.025, counts=0.85, sacrifices=0.07),
    "Steady": Person(lapses=0.012, counts=0.95, deals=0.6),
}
HEADINGS = "", "Against Medium", "Against Hard", *(h.title.capitalize() for h in HABITS.values())
_AGENT = """
from sb3_contrib import MaskablePPO
from doublecross.env import observe_features

class Policy:
    def __init__(self):
        self.model = MaskablePPO.load({!r}, device="cpu")

    def act(self, positions, rng):
        seen, free = observe_features(positions), positions.lines == 0
        return self.model.predict(seen, action_masks=free)[0]
"""


def figures(agent: Agent) -> list[float]:
    """Its scores against Medium and Hard, and its habits as a ladder measures them."""
    scores = [
        play_match(agent, load_agent(b), games=GAMES, seed=SEED).score for b in ("medium", "hard")
    ]
    games = Table(Context(SEED, Workers(1)), Board(), "habits", {"bot": agent})
    games.play({("bot", opponent): GAMES for opponent in HABIT_OPPONENTS}, "")
    return [*scores, *games.habits("bot").values()]


def imitate(
    out: Path,
    name: str,
    person: Agent,
    args: argparse.Namespace,
    bots: tuple[str, ...] = ("Nova", "Zhao", "Juno"),
) -> Path:
    games = [
        g
        for n, bot in enumerate(bots)
        for g in records(name, person, bot, 3000 // len(bots), [args.seed, n])
    ]
    write_games(log := out / f"{name}.jsonl", games)
    train(config(out / name, args, imitate=ImitateConfig(games=[str(log)])))
    return out / name


def config(out: Path, args: argparse.Namespace, **keys: object) -> TrainConfig:
    return TrainConfig(out, seed=args.seed, minutes=args.minutes, **keys)


def games(out: Path, args: argparse.Namespace) -> None:
    runs = {name: imitate(out, name, person, args) for name, person in SOURCES.items()}
    export_networks(runs, out / "bundle", games=20, workers=1)
    rows = []
    for name, person in SOURCES.items():
        rows.append([name, *percent(*figures(person))])
        rows.append(["its imitation", *percent(*figures(load_agent(f"{out}/bundle:{name}")))])
    table(HEADINGS, rows)


def silent(out: Path, args: argparse.Namespace) -> None:
    rows, others = [], (load_agent("easy"), CARELESS)
    (out := out / "silent").mkdir(exist_ok=True)
    for name, person in (SOURCES | {"Halley": load_agent("halley")}).items():
        copy = load_agent(imitate(out, name, person, args, ("Medium", "Hard")))
        matches = (play_match(a, b, games=GAMES, seed=SEED) for b in others for a in (person, copy))
        rows.append([name, *percent(*(match.score for match in matches))])
    table(["Source", "Against Easy", "Its imitation", "Against Careless", "Its imitation"], rows)


def agents(out: Path, args: argparse.Namespace) -> None:
    env = DotsAndBoxesVecEnv(128, opponent=["easy", "medium"], observation="features")
    keys = {"n_steps": 16, "batch_size": 256, "n_epochs": 2, "gamma": 1, "gae_lambda": 0.4}
    peer = MaskablePPO("MlpPolicy", env, learning_rate=2e-3, seed=args.seed, device="cpu", **keys)
    peer.learn(400_000).save(out / "peer")
    (out / "peer_agent.py").write_text(_AGENT.format(str(out / "peer")))
    sys.path.append(str(out))
    rows = []
    for number, spec in enumerate(("hard", "py:peer_agent:Policy")):
        found = train(config(out / str(number), args, imitate=ImitateConfig(agent=spec))).imitation
        source, bot = load_agent(spec), load_agent(out / str(number))
        result = play_match(bot, source, games=GAMES, seed=SEED)
        against = [
            play_match(each, load_agent("easy"), games=GAMES, seed=SEED).score
            for each in (source, bot)
        ]
        name = "MaskablePPO" if number else "Hard"
        shares = percent(result.score, *against, *found["agreement"].values())
        rows.append([name, *shares, "yes" if found["poor"] else "no"])
    headings = "A copy of", "Against its source", "The source against Easy", "The copy"
    table([*headings, "The source repeats its line", "The copy draws it", "Called poor"], rows)


def hold(out: Path, args: argparse.Namespace) -> None:
    start = (
        out / "Daring"
        if (out / "Daring").exists()
        else imitate(out, "Daring", SOURCES["Daring"], args)
    )
    train(config(out / "held", args, init=start, ppo=PPOConfig(hold=1)))
    before, after = load_agent(start), load_agent(out / "held")
    score = play_match(after, before, games=GAMES, seed=SEED).score
    bots = {"Daring's imitation": before, "held, and trained on": after}
    table(HEADINGS, ([name, *percent(*figures(bot))] for name, bot in bots.items()))
    elo = 400 * np.log10(score / (1 - score))
    print(f"It scores {score:.1%} against the imitation: {elo:.0f} Elo.")


def styles(out: Path, args: argparse.Namespace) -> None:
    rows = []
    for style, measure in ("gambit", "early_third_side"), ("close", "gap"):
        train(
            config(
                out / style,
                args,
                init="lyra",
                style=StyleConfig(style),
                ppo=PPOConfig(learning_rate=2e-3),
            )
        )
        bot, low, high = load_agent(out / style), 1.0, 8.0
        for seed in range(6):  # the ordinary bot is the setting of the dial that is even with it
            twin = f"level{(low + high) / 2:.2f}"
            won = play_match(bot, load_agent(twin), games=150, seed=seed).score > 0.5
            low, high = ((low + high) / 2, high) if won else (low, (low + high) / 2)
        shown = [
            play_tournament([spec, "hard"], games=400, seed=SEED, habits=True).habits[str(spec)]
            for spec in (out / style, twin)
        ]
        score = play_match(bot, load_agent(twin), games=400, seed=SEED).score
        rows.append([style, twin, f"{score:.0%}", measure, *(f"{s[measure]:.2f}" for s in shown)])
    table(["Style", "Its twin", "Against that", "Habit", "Its own", "The twin's"], rows)


def site(out: Path, args: argparse.Namespace) -> None:
    rng, log, unseen = np.random.default_rng(args.seed), [], []
    names = [level.name for level in Ladder.shipped().levels]
    for number in range(100):  # kinds of people, ten of each, with 20 games a person and 2 unseen
        skill = rng.random()
        person = Person(0.3 * 0.02**skill, skill, 0.08 * rng.random() ** 2, max(2 * skill - 1, 0))
        near = round(1.6 + 3 * skill)
        for bot in names[near - 1 : near + 1]:
            played = records("?", person, bot, 110, [args.seed, number, names.index(bot)])
            for index, game in enumerate(played):
                players = tuple(f"p{number}-{index % 10}" if p == "?" else p for p in game.players)
                (log if index < 100 else unseen).append(replace(game, players=players))
    write_games(out / "log.jsonl", [log[n] for n in rng.permutation(len(log))])
    write_games(out / "unseen.jsonl", unseen)
    main = config(out / "run", args, imitate=ImitateConfig(games=[str(out / "log.jsonl")]))
    ladder = run_pipeline(main, LadderConfig().scaled(args.games)).ladder
    shipped, groups = (
        Ladder.shipped(),
        json.loads((out / "run/people/groups.json").read_text())["groups"],
    )
    rows = []
    for level in ladder.levels:
        if level.target == "people":
            players = groups[level.source["run"].partition("/")[2]][1]
            asked = replace(main, imitate=ImitateConfig([str(out / "unseen.jsonl")], players))
            moves = read_demonstrations(asked)
            examples = moves.examples(*moves.wanted(slice(None)).nonzero())
            twin = min(shipped.levels, key=lambda each: abs(each.elo - level.elo))
            own, rival = (
                surprise(bot, examples) for bot in (ladder.agent(level), shipped.agent(twin))
            )
            losses = (f"{loss:.2f}" for loss in (own[0], rival[0], min(rival)))
            rows.append([level.level, round(level.elo), level.source["origin"], *losses])
    headings = "Level", "Elo", "Origin", "Its loss", "That of the shipped level nearest in Elo"
    table([*headings, "The same, with its best share of random moves"], rows)
    missed = [f"{lv.name} {miss['problem']}" for lv in ladder.levels for miss in lv.misses]
    print(f"Missed: {'; '.join(missed) or 'none'}.")


def surprise(bot: Agent, examples: Examples) -> list[float]:
    """The cross-entropy as it plays, and with each of several shares of random moves."""
    positions = examples.positions(Board())
    chances = bot.probabilities(positions)[examples.policy > 0].astype(float)
    blind = 1 / (positions.lines == 0).sum(axis=1)
    shares = 1e-12, 0.003, 0.01, 0.02, 0.04, 0.08, 0.15, 0.3
    return [float(-np.log((1 - share) * chances + share * blind).mean()) for share in shares]


def memory(out: Path, args: argparse.Namespace) -> None:
    with (out / "log.jsonl").open("wb") as log:
        for part in range(50):
            log.writelines(
                g.to_row() for g in records(f"p{part}", load_agent("easy"), "hard", 20_000, [part])
            )
    started, keys = perf_counter(), [f"imitate.games={out / 'log.jsonl'}", f"out={out / 'run'}"]
    subprocess.run(
        [sys.executable, "-m", "doublecross.scripts", "train", *keys, f"minutes={args.minutes}"],
        stdout=subprocess.DEVNULL,
        check=True,
    )
    megabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000
    print(
        f"A million games: {perf_counter() - started:.0f} s in all, and {megabytes:.0f} MB at most."
    )


def main() -> None:
    jobs = {job.__name__: job for job in (games, silent, agents, hold, styles, site, memory)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("jobs", nargs="+", choices=jobs)
    parser.add_argument("--minutes", type=float, default=1, help="for each run (1)")
    parser.add_argument("--seed", type=int, default=4301)
    parser.add_argument(
        "--games", type=int, default=400, help="for the site's ladder, a pair (400)"
    )
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the runs there")
    args = parser.parse_args()
    with TemporaryDirectory() as scratch:
        (out := args.keep or Path(scratch)).mkdir(exist_ok=True)
        for job in args.jobs:
            jobs[job](out, args)


if __name__ == "__main__":
    main()
