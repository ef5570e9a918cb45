"""How well `players` and `next_level` do on people who are simulated, or played by bots.

python benchmarks/players.py simulated   # sites whose true ratings are known, for each habit
python benchmarks/players.py bots        # real games, by players that the ladder never met
python benchmarks/players.py size        # a million rows, beside a tenth of them
python benchmarks/players.py matching    # fixed players who always take the level offered
"""

import os
import random
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from itertools import starmap
from pathlib import Path
from time import perf_counter

import numpy as np
from joblib import Parallel, delayed
from sites import ELOS, HABITS, LEVELS, USUAL, play_site, write_log
from tables import table

from doublecross.agents import load_agent
from doublecross.agents.careless import CarelessAgent
from doublecross.arena import play_match
from doublecross.arena.matches.blocks import Match
from doublecross.env import Board
from doublecross.export import fit_players
from doublecross.export.runtime.matching import next_level

SEED, SITES = 1000, 20
HEADER = "player,bot,seat,result\n"


def simulated(log: Path) -> None:
    """500 people play 12 games each. Further arguments: `bell`, and `others` for more habits."""
    bell = "bell" in sys.argv
    mixes = {habit: [habit] for habit in USUAL} | {"those four mixed": USUAL}
    others = {habit: [habit] for habit in HABITS if habit not in USUAL} | {"all mixed": [*HABITS]}

    def row(name: str, habits: list[str]) -> list[object]:
        jobs = (delayed(_sites)(log, habits, bell, site) for site in range(SITES))
        spans, alarms, covered, named, misled = np.array(Parallel(-1)(jobs)).T
        span = f"{spans.mean():.2f} ({spans.min():.2f}–{spans.max():.2f})"
        counts = (round(each.sum()) for each in (alarms, misled, named))
        return [name, span, f"{covered.mean():.1%}", *counts]

    headings = ["They choose", "Span of the ladder, found over true", "95% intervals that hold"]
    headings += ["Sites with false advice", "The same, rows shuffled", "The weaker bot is named"]
    table(headings, starmap(row, (others if "others" in sys.argv else mixes).items()))


def _sites(log: Path, habits: list[str], bell: bool, site: int) -> list[float]:
    """A true ladder, in order and shuffled; and one with a bot that is 200 Elo weaker."""
    log, weakened = log.with_stem(f"site{site}"), site % len(ELOS)
    own, games = play_site(habits, SEED + site, bell=bell)
    found = fit_players(write_log(log, games))
    span = (found.bots[-1]["elo"] - found.bots[0]["elo"]) / np.ptp(ELOS)
    intervals = {int(each["name"][1:]): each["interval"] for each in found.players()}
    covered = np.mean([low < own[n] < high for n, (low, high) in intervals.items()])
    random.Random(site).shuffle(games)
    shuffled = fit_players(write_log(log, games))

    true = ELOS - 200 * np.eye(len(ELOS))[weakened]
    _, games = play_site(habits, SEED + SITES + site, true=true, bell=bell)
    wanted = {"kind": "weaker", "bots": [found.bots[weakened]["name"]]}
    named = any(a.items() >= wanted.items() for a in fit_players(write_log(log, games)).advice)
    return [span, bool(found.advice), covered, named, bool(shuffled.advice)]


def bots(log: Path) -> None:
    """Each finds the level that it first fails to beat, and plays that and the two beside it."""
    kinds = "easy", "medium", "hard", "perfect@20", "perfect@26", "perfect@30", "perfect@33"
    ladder, rows = [load_agent(f"level{level}") for level in LEVELS], []
    for number, kind in enumerate(kinds):
        for step, lapses in enumerate((0.002, 0.01, 0.03, 0.06, 0.12, 0.2)):
            person, seed = CarelessAgent(load_agent(kind), lapses), SEED + 100 * number + 10 * step
            beaten = (play_match(person, bot, games=8, seed=seed).score > 0.5 for bot in ladder)
            own = next((n for n, won in enumerate(beaten) if not won), len(ladder) - 1)
            for n in range(max(own - 1, 0), min(own + 2, len(ladder))):
                margins = Match(person, ladder[n], 32, Board(), (seed, n)).play(0).margins(Board())
                rows += (
                    f"{kind} with {lapses:.1%} lapses,{n + 1},{'red' if game % 2 else 'blue'},"
                    f"{int(margin > 0)}\n"
                    for game, margin in enumerate(margins)
                )
    log.write_text(HEADER + "".join(rows))
    found = [bot["elo"] for bot in fit_players(log).bots]
    rated = {"Published": ELOS, f"Found, in {len(rows):,} games": found}
    table(["Level", *LEVELS], ([name, *map(round, elos)] for name, elos in rated.items()))


def _write_large(log: Path, people: int) -> None:
    write_log(log, play_site(USUAL[:1], SEED, people=people, games=40)[1])


def size(log: Path) -> None:
    seconds = []
    for players in 2_500, 25_000:
        with ProcessPoolExecutor(1) as pool:  # or the command's peak memory would include it
            pool.submit(_write_large, log, players).result()
        command = [sys.executable, "-m", "doublecross.scripts", "players", log, "--json"]
        started = perf_counter()
        process = subprocess.Popen(
            [*command, "--out", log.with_name("report")], stdout=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit("the command failed")
        seconds.append(perf_counter() - started)
        print(f"{40 * players:,} rows take {seconds[-1]:.1f} s and {usage.ru_maxrss >> 10} MB.")
    print(f"So ten times the rows take {seconds[1] / seconds[0]:.1f}× the time.")


def matching(_: Path, people: int = 24) -> None:
    """Each of so many people plays 40 games, with seats alternated."""
    columns = []
    dial = {n / 20: load_agent(f"level{n / 20}") for n in range(20, 20 * len(ELOS) + 1)}
    for number, name in enumerate(["easy", "halley", "nova", "medium", "hard", "lyra", "rigel"]):
        person, histories = load_agent(name), [[] for _ in range(people)]
        for game in range(40):
            offered = [next_level(ELOS.tolist(), results) for results in histories]
            for level in set(offered):
                who = [n for n, own in enumerate(offered) if own == level]
                seed = SEED, number, game, round(20 * level)
                block = Match(person, dial[level], 2 * len(who), Board(), seed).play(0)
                for n, margin in zip(who, block.margins(Board())[game % 2 :: 2], strict=True):
                    histories[n].append((level, float(margin > 0)))
        levels, scores = np.array(histories)[:, 10:].T
        columns.append([name.title(), f"{scores.mean():.0%}", f"{levels.mean():.1f}"])
    headings, *rows = zip(["", "Score", "Mean level offered"], *columns, strict=True)
    table(headings, rows)


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (simulated, bots, size, matching)}
    if len(sys.argv) < 2 or sys.argv[1] not in jobs:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        jobs[sys.argv[1]](Path(scratch, "log.csv"))
