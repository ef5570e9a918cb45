"""How true the coach's reviews are, by the solver, and how long one takes beside a move.

python benchmarks/coach.py truth [--bundle DIR] [--seed S]
python benchmarks/coach.py speed [--bundle DIR]     # needs npm, for the JavaScript runtime
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import TypeVar

import httpx
import numpy as np

from doublecross.agents import load_agent
from doublecross.agents.careless import CARELESS
from doublecross.arena.games.records import Record
from doublecross.arena.games.review import review_game
from doublecross.arena.matches.blocks import Match
from doublecross.arena.matches.workers import Workers
from doublecross.env import Agent, Board, Games, Solver, format_position
from doublecross.export.bundle_specs import open_bundle
from doublecross.export.runtime import Bundle

BOARD, LOST_GAMES, CARELESS_GAMES, ROUNDS = Board(), 200, 100, 7
WORK, BUDGET = 3_000_000, 300_000  # for each move: to find who wins, and to find every best line
T = TypeVar("T")

IN_NODE = """
import * as ort from "onnxruntime-node";
import { loadBundle } from "doublecross-runtime";
const [directory, bot, moves, positions, rounds] = JSON.parse(process.argv[1]);
const bundle = await loadBundle(directory, ort), times = [];
for (let round = 0; round <= rounds; round++) {
  const start = performance.now();
  for (const [lines, lead] of positions) await bundle.move(bot, lines, lead, 7);
  const middle = performance.now();
  await bundle.review(moves);
  times.push([(middle - start) / positions.length / 1e3, (performance.now() - middle) / 1e3]);
}
console.log(JSON.stringify(times.slice(1)));
"""


def games_of(player: Agent, opponent: str, count: int, seed: int) -> list[tuple[list[int], int]]:
    """Games that the player lost, each with its seat."""
    match = Match(player, load_agent(opponent), 2 * count, BOARD, seed, largest_block=2 * count)
    lost = [
        (block.moves[n].tolist(), n % 2)
        for block in map(match.play, match.blocks())
        for n in np.flatnonzero(block.margins(BOARD) < 0).tolist()
    ]
    return lost[:count]


def decisive(moves: list[int], loser: int) -> int | None:
    """The loser's last move from a won position, as `analyze` finds it, by asking only who wins."""
    game, solver, own = Games(BOARD), Solver(), []
    for number, line in enumerate(moves, 1):
        if game.mover[0] == loser:
            own.append((number, game.positions()))
        game.play(line)
    for number, position in reversed(own):
        outcome, _ = solver.outcome(BOARD, position.lines[0], int(position.lead[0]), WORK)
        if outcome != -1:
            return None if outcome is None else number
    return None


def solve(tasks: Iterable[Callable[[], T]]) -> list[T]:
    with Workers() as workers:
        return list(workers.map(tasks))


def truth(bundle: Bundle, seed: int) -> None:
    games = games_of(load_agent("lyra"), "orion", LOST_GAMES, seed)
    found = zip(games, solve(partial(decisive, *game) for game in games), strict=True)
    same = [bundle.review(moves).turning_point == move for (moves, _), move in found if move]
    print(f"Lyra lost {len(games)} games. The solver finds the decisive move in {len(same)}.")
    print(f"The turning point is that move in {np.mean(same):.1%}.", flush=True)

    games, best, slip = games_of(CARELESS, "juno", CARELESS_GAMES, seed), [], []
    tasks = (partial(review_game, Record.of(BOARD, moves), Solver(BUDGET)) for moves, _ in games)
    for (moves, seat), solved in zip(games, solve(tasks), strict=True):
        mistakes = {mistake.move for mistake in solved.mistakes}
        for move in bundle.review(moves).moves[solved.first - 1 :]:
            if move.seat == ("blue", "red")[seat]:
                best.append(move.move not in mistakes)
                slip.append(move.slip is not None)
    best, slip = np.array(best), np.array(slip)
    print(f"Of Careless's {best.sum():,} best moves, {slip[best].mean():.2%} are called slips.")
    print(f"Of its {(~best).sum():,} other moves, {slip[~best].mean():.1%} are.")


def speed(bundle: Bundle, seed: int) -> None:
    [(moves, _)], bot = games_of(CARELESS, "juno", 1, seed), bundle.bots[-1].name
    positions = [(format_position(p.lines), p.lead) for p in bundle.board.replay(moves)[:-1]]

    def timed(move: Callable[..., object], review: Callable[..., object]) -> list[list[float]]:
        times = []
        for _ in range(ROUNDS + 1):
            start = perf_counter()
            for lines, lead in positions:
                move(bot=bot, lines=lines, lead=lead, seed=7)
            middle = perf_counter()
            review(moves=moves)
            times.append([(middle - start) / len(positions), perf_counter() - middle])
        return times[1:]

    found = {"Python": timed(bundle.move, bundle.review)}
    with tempfile.TemporaryDirectory() as scratch:
        for name, data in bundle.files.items():
            Path(scratch, name).write_bytes(data)
        command = [sys.executable, "-m", "doublecross.scripts", "serve", scratch, "--port", "0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                http = httpx.Client(base_url=server.stdout.readline().split()[2], timeout=60)

                def post(route: str, **body: object) -> None:
                    http.post(route, json=body).raise_for_status()

                found["HTTP"] = timed(partial(post, "v1/move"), partial(post, "v1/review"))
            finally:
                server.terminate()

        environment = os.environ | {"ONNXRUNTIME_NODE_INSTALL": "skip"}
        run = partial(subprocess.check_output, cwd=scratch, env=environment, text=True)
        archive = run(["npm", "pack", "--silent", Path(__file__).parents[1] / "export/javascript"])
        run(["npm", "install", "--prefix", ".", f"./{archive.strip()}", "onnxruntime-node"])
        job = [scratch, bot, moves, positions, ROUNDS]
        script = ["node", "--input-type=module", "--eval", IN_NODE, json.dumps(job)]
        found["Node"] = json.loads(run(script))

    print(f"{'':8}{'a move':>10}{'a review':>11}{'ratio':>7}")
    for name, times in found.items():
        move, review = np.median(times, axis=0) * 1e3
        ratio = statistics.median(review / move for move, review in times)
        print(f"{name:8}{move:7.2f} ms{review:8.1f} ms{ratio:6.0f}x")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["truth", "speed"])
    parser.add_argument("--bundle", default="shipped")
    parser.add_argument("--seed", type=int, default=2000)
    args = parser.parse_args()
    {"truth": truth, "speed": speed}[args.job](open_bundle(args.bundle), args.seed)
