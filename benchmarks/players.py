"""How well `players` rates the bots of simulated sites, whose true ratings are known."""

import random
import sys
import tempfile
from itertools import starmap
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from sites import ELOS, HABITS, USUAL, play_site, write_log
from tables import table

from doublecross.export import fit_players

SEED, SITES = 1000, 10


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


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        simulated(Path(scratch, "log.csv"))
