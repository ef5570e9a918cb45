"""How well `players` and `next_level` do on people who are simulated, or played by bots.

python benchmarks/players.py simulated   # sites whose true ratings are known
python benchmarks/players.py bots        # real games, by players that the ladder never met
python benchmarks/players.py size        # a million rows, beside a tenth of them
python benchmarks/players.py matching    # fixed players who always take the level offered
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

import numpy as np
from numpy.typing import NDArray

from doublecross.agents import load_agent
from doublecross.agents.careless import CarelessAgent
from doublecross.arena import play_match
from doublecross.arena.ladder.directory import Ladder
from doublecross.arena.matches.blocks import Match
from doublecross.env import Board
from doublecross.export import fit_players
from doublecross.export.runtime.matching import next_level

ELOS = np.array([level.elo for level in Ladder.shipped().levels])
LEVELS, SEED, SITES = np.arange(1, len(ELOS) + 1), 1000, 20
HEADER = "player,bot,seat,result\n"


def simulate(
    log: Path, true: NDArray[np.float64], seed: int, players: int = 300, games: int = 40
) -> NDArray[np.float64]:
    """Each picks the level nearest to their own, give or take 250 Elo. Returns their ratings."""
    rng = np.random.default_rng([SEED, seed])
    own = rng.uniform(ELOS[0] - 100, ELOS[-1] + 100, players)
    near = np.interp(own[:, None] + rng.normal(0, 250, (players, games)), ELOS, LEVELS)
    level, seat = near.round().astype(int), rng.choice([1, -1], near.shape)
    gap = own[:, None] - true[level - 1] + 25 * seat
    wins = rng.random(near.shape) < 1 / (1 + 10 ** (-gap / 400))
    with log.open("w") as file:
        file.write(HEADER)
        for at in np.ndindex(near.shape):
            colour = "blue" if seat[at] > 0 else "red"
            file.write(f"{at[0]},level{level[at]},{colour},{int(wins[at])}\n")
    return own


def simulated(log: Path) -> None:
    covered, alarms, found = [], 0, 0
    for site in range(SITES):
        own = simulate(log, ELOS, site)
        findings = fit_players(log)
        alarms += bool(findings.advice)
        for player in findings.players():
            covered.append(player["interval"][0] < own[int(player["name"])] < player["interval"][1])
        weakened = site % len(ELOS)
        simulate(log, ELOS - 200 * (weakened + 1 == LEVELS), SITES + site)
        findings = fit_players(log)
        wanted = {"kind": "weaker", "bots": [findings.bots[weakened]["name"]]}
        found += any(each.items() >= wanted.items() for each in findings.advice)
    print(f"{np.mean(covered):.1%} of {len(covered):,} players' intervals cover the truth")
    print(f"{alarms} of {SITES} true ladders raise an alarm")
    print(f"a bot that is 200 Elo weaker is named on {found} of {SITES} sites")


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
    subprocess.run([sys.executable, "-m", "doublecross.scripts", "players", log, *sys.argv[2:]])


def size(log: Path) -> None:
    seconds = []
    for players in 2_500, 25_000:
        simulate(log, ELOS, 0, players)
        command = [sys.executable, "-m", "doublecross.scripts", "players", log, "--json"]
        started = perf_counter()
        process = subprocess.Popen(
            [*command, "--out", log.with_name("report")], stdout=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit("the command failed")
        seconds.append(perf_counter() - started)
        print(f"{40 * players:,} rows: {seconds[-1]:.1f} s, {usage.ru_maxrss >> 10} MB")
    print(f"ten times the rows take {seconds[1] / seconds[0]:.1f}x the time")


def matching(_: Path, people: int = 24) -> None:
    """Each of so many people plays 40 games, with seats alternated."""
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
        print(f"{name}: scores {scores.mean():.1%}, at level {levels.mean():.2f}", flush=True)


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (simulated, bots, size, matching)}
    if len(sys.argv) < 2 or sys.argv[1] not in jobs:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        jobs[sys.argv[1]](Path(scratch, "log.csv"))
