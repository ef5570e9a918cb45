"""The shipped bots' strength. Each job prints a table.

matches  Orion against the last release's, against exact players, and on other boards
attacks  Orion against bots that are trained to beat it
exam     every level's exam, on the shipped set; and Orion's on new positions, with its win head
search   Orion with search against Orion, and the time that a move takes
"""

import argparse
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import numpy as np
import torch
from numpy.typing import NDArray
from peer import RELEASE, installed
from tables import headline, percent, table

from doublecross.agents import load_agent
from doublecross.agents.network.forward import policy_and_chances
from doublecross.arena import Ladder, load_exam, play_match, play_tournament, take_exam
from doublecross.arena.exam.generation import generate_exam
from doublecross.arena.exam.questions import BANDS, SKILLS, Question, title
from doublecross.arena.ladder.shipped import shipped_bundle
from doublecross.arena.matches.blocks import Match
from doublecross.arena.stats.results import MatchResult
from doublecross.env import Agent, Board, Positions
from doublecross.env.captures import NONE, forced_lines, next_choices
from doublecross.training.probe.attackers import probe_bot
from doublecross.training.probe.openings import Attack, play_attack

SEED, NEW_BANDS = 5100, ("12-29", "30-35", "36-39")
SCORES = "Games", "Score (95%)", "As Blue", "As Red"
QUICK_ATTACK = (
    "minutes=1 init=orion opponents.fixed=orion opponents.fixed_share=1 ppo.opening_share=0 "
    "teacher.enabled=false ppo.learning_rate=5e-4"
)


def scores(result: MatchResult) -> list[object]:
    found = result.to_json()
    score, low, high = percent(found["score"], *found["intervals"]["score"])
    seats = percent(*(seat["score"] for seat in found["seats"].values()))
    return [f"{result.games:,}", f"{score} ({low}–{high})", *seats]


def match(spec: str, opponent: str, games: int, board: str = "5x5") -> list[object]:
    standings = play_tournament([spec, opponent], games=games, board=board, seed=SEED)
    return scores(standings.matches[spec, opponent])


def matches(_: Path) -> None:
    with installed(RELEASE) as then:
        old, games = f"{then}/source/checkpoints:orion", {"5x5": 10_000, "7x7": 1000, "9x9": 1000}
        rows = [[f"That of 0.3.0, on {on}", *match("orion", old, n, on)] for on, n in games.items()]
    won = [float(row[2].split()[0]) for row in rows]
    own, theirs = (", ".join(f"{abs(base - each):.0f}%" for each in won) for base in (0, 100))
    headline("Orion's score on 5x5, 7x7 and 9x9", own, "its opponent, the Orion of 0.3.0", theirs)
    counts = {"mirror": 4000, "perfect@30": 1000, "perfect@34": 2000, "perfect@38": 200}
    rows += [[f"`{spec}`", *match("orion", spec, games)] for spec, games in counts.items()]
    boards = [f"{side}x{side}" for side in range(4, 10)]
    rows += [[f"`hard`, on {board}", *match("orion", "hard", 2000, board)] for board in boards]
    table(["Orion's opponent", *SCORES], rows)
    pairs = ("hard", "medium"), ("medium", "easy"), ("perfect@30", "hard"), ("perfect@34", "hard")
    rows = [[f"`{a}` against `{b}`", *match(a, b, 1000 if "@" in a else 20_000)] for a, b in pairs]
    table(["The yardsticks", *SCORES], rows)


def attacks(out: Path) -> None:
    def row(name: str, attack: Attack) -> list[object]:
        return [name, *scores(attack.result)[:2], *percent(*attack.repeats.values())]

    rows = [row("`probe`", probe_bot("orion", out / "probe", seed=SEED).attack)]
    train = [sys.executable, "-m", "doublecross.scripts", "train", *QUICK_ATTACK.split()]
    subprocess.run(
        [*train, f"out={out}/quick", f"seed={SEED}"], stdout=subprocess.DEVNULL, check=True
    )
    pair = load_agent(f"{out}/quick"), load_agent("orion")
    rows.append(row("One minute's", play_attack(Match(*pair, 4000, Board(), [SEED]))))
    repeats = "The commonest position after 8 lines", "16", "24"
    table(["Attacker", "Games", "Its score (95%)", *repeats], rows)


def exam(_: Path) -> None:
    questions, topics = load_exam(), [*BANDS, *SKILLS]
    names = [level.name for level in Ladder.shipped().levels]
    specs = ["Random", "Easy", "Medium", "Hard", *names, "perfect@30", "perfect@34"]
    marks = {spec: take_exam(load_agent(spec), questions) for spec in specs}
    topics = [topic for topic in topics if topic in marks["Hard"] and topic != "40+"]
    rows = [[spec, *percent(*(own[t].score for t in topics))] for spec, own in marks.items()]
    sizes = ["Positions", *(f"{marks['Hard'][topic].positions:,}" for topic in topics)]
    table(["", *(title(topic) if topic in SKILLS else topic for topic in topics)], [sizes, *rows])

    questions = generate_exam(Board(), 300, SEED, only=NEW_BANDS)
    kept = take_exam(load_agent("orion"), questions)
    calls = (who_wins([q for q in questions if band in q.answers]) for band in NEW_BANDS)
    rows = [["Wins kept", *percent(*(kept[band].score for band in NEW_BANDS))]]
    table(["Orion, on new positions", *NEW_BANDS], [*rows, ["Who wins", *percent(*calls)]])


def who_wins(questions: list[Question]) -> float:
    """How often the win head is right, after a line that keeps each win and one that loses it."""
    rng, board = np.random.default_rng(SEED), questions[0].board
    asked = [
        (question, rng.choice(lines), kept)
        for question in questions
        for kept in (True, False)
        if (lines := [n for n, v in question.moves.items() if (question.lead + v > 0) == kept])
    ]
    before, lines, kept = zip(*asked, strict=True)
    drawn, leads = np.stack([q.lines for q in before]), np.array([q.lead for q in before])
    *after, same = next_choices(board, drawn, leads, np.array(lines))
    positions = Positions(board.rows, board.cols, *after)
    _, chances = policy_and_chances(load_agent("orion").evaluate, positions)
    return float(np.mean((np.where(same, chances, 1 - chances) > 0.5) == kept))


class Timed:
    """Notes how long each move takes that is not a forced capture."""

    games_at_once = 2

    def __init__(self, agent: Agent) -> None:
        self.agent, self.seconds = agent, []

    def act(self, positions: Positions, rng: np.random.Generator) -> NDArray[np.int64]:
        moves = []
        for lines, lead in zip(positions.lines[:, None], positions.lead[:, None], strict=True):
            start = process_time()
            moves.extend(
                self.agent.act(Positions(positions.rows, positions.cols, lines, lead), rng)
            )
            if forced_lines(positions.board, lines)[0] == NONE:
                self.seconds.append(process_time() - start)
        return np.array(moves)


def search(_: Path) -> None:
    player = Timed(load_agent(f"{shipped_bundle()}:orion,search=400"))
    result = play_match(player, load_agent("orion"), games=60, seed=SEED)
    table(["", *SCORES], [["`search=400` against one pass", *scores(result)]])
    mean, usual, most = np.mean(player.seconds), *np.percentile(player.seconds, [99, 100])
    print(f"Leaving out forced captures, a move takes {mean:.2f} s on average.")
    print(f"99% take {usual:.1f} s at most, and the slowest took {most:.1f} s.")


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (matches, attacks, exam, search)}
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("job", choices=jobs)
    args = parser.parse_args()
    if args.job != "attacks":
        torch.set_num_threads(1)
    with TemporaryDirectory() as scratch:
        jobs[args.job](Path(scratch))
