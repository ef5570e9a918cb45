"""What the arena and the exam do not say of a champion: its win head, and its search's time.

python benchmarks/champion.py wins orion [--positions FILE]
python benchmarks/champion.py search orion,search=64 OPPONENT [--games N]

An OPPONENT such as `released:orion,search=64` is played by release 0.2.0.
"""

import argparse
from contextlib import nullcontext
from pathlib import Path
from time import process_time

import numpy as np
import torch
from numpy.typing import NDArray
from peer import ReleasedAgent, released

from doublecross.agents import load_agent
from doublecross.agents.network.agent import policy_and_chances
from doublecross.arena import load_exam, play_match
from doublecross.arena.exam.questions import BANDS
from doublecross.env import Agent, Positions
from doublecross.env.forced import NONE, forced_lines, next_choices


def wins(spec: str, path: Path | None) -> None:
    """Each critical position gives two to call: after a line that keeps the win, and after one
    that loses it. Neither is a draw."""
    evaluate, rng = load_agent(spec).evaluate, np.random.default_rng(0)
    questions = load_exam(path) if path else load_exam()
    for band in BANDS:
        asked = [
            (question, rng.choice(lines), kept)
            for question in questions
            if band in question.answers
            for kept in (True, False)
            if (lines := [n for n, v in question.moves.items() if (question.lead + v > 0) == kept])
        ]
        if asked:
            before, lines, kept = zip(*asked, strict=True)
            board, leads = before[0].board, np.array([question.lead for question in before])
            *after, same = next_choices(
                board, np.stack([question.lines for question in before]), leads, np.array(lines)
            )
            _, chances = policy_and_chances(evaluate, Positions(board.rows, board.cols, *after))
            right = (np.where(same, chances, 1 - chances) > 0.5) == kept
            print(f"{band} free lines: calls {right.mean():.1%} of {len(right):,}")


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


def search(spec: str, opponent: str, games: int, seed: int) -> None:
    player, (before, _, name) = Timed(load_agent(spec)), opponent.partition("released:")
    with nullcontext() if before else released() as place:
        other = ReleasedAgent(place, name) if place else load_agent(opponent)
        print(play_match(player, other, games=games, seed=seed).to_json())
    mean, usual, most = np.mean(player.seconds), *np.percentile(player.seconds, [99, 100])
    print(f"{len(player.seconds):,} choices took {mean:.3f} s on average.")
    print(f"99% took {usual:.3f} s at most, and the slowest {most:.3f} s.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    jobs = parser.add_subparsers(dest="job", required=True)
    calling, searching = jobs.add_parser("wins"), jobs.add_parser("search")
    for job in calling, searching:
        job.add_argument("spec")
    calling.add_argument("--positions", type=Path)
    searching.add_argument("opponent")
    searching.add_argument("--games", type=int, default=200)
    searching.add_argument("--seed", type=int, default=1000)
    args = parser.parse_args()
    torch.set_num_threads(1)
    if args.job == "wins":
        wins(args.spec, args.positions)
    else:
        search(args.spec, args.opponent, args.games, args.seed)
