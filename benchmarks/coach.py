"""How far the coach's proofs reach, whether they are true, and what reviews cost a server.

python benchmarks/coach.py truth [--games N]   # needs npm, for the JavaScript runtime
python benchmarks/coach.py load
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import cache, partial
from itertools import cycle, product
from pathlib import Path
from time import perf_counter, process_time, sleep

import httpx
import numpy as np
import peer
from tables import table

from doublecross.agents import load_agent
from doublecross.arena.ladder.shipped import shipped_bundle
from doublecross.arena.matches.blocks import Match
from doublecross.core.rules import replay
from doublecross.env import Board
from doublecross.export.runtime import load_bundle

BOARD, COMPARED_EVERY, CHECKED_LINES = Board(), 20, 36
REVIEWERS, ROUNDS, SECONDS = 4, 3, 8

IN_NODE = """
import * as ort from "onnxruntime-node";
import { loadBundle } from "doublecross-runtime";
const [directory, games] = JSON.parse(process.argv[1]);
const bundle = await loadBundle(directory, ort);
for (const moves of games) console.log(JSON.stringify(await bundle.review(moves)));
"""

shipped = cache(partial(load_bundle, shipped_bundle()))


def play(count: int, seed: int) -> list[list[int]]:
    pairs = [*product(("medium", "hard", "lyra"), ("lyra", "rigel", "orion"))]
    each = -(-count // len(pairs))
    matches = (
        Match(*map(load_agent, pair), each, BOARD, (seed, n)) for n, pair in enumerate(pairs)
    )
    games = [[moves for b in m.blocks() for moves in m.play(b).moves.tolist()] for m in matches]
    return [moves for row in zip(*games, strict=True) for moves in row][:count]


def checked_review(place: Path, moves: list[int], most_lines: int) -> tuple[dict, float, int, int]:
    """A review and its seconds; and how many claims the released solver checked, and denies."""
    bundle, start = shipped(), process_time()
    review = bundle.review(moves)
    seconds, positions = process_time() - start, replay(BOARD, moves)
    claims = [m for m in review.moves if m.exact and BOARD.num_lines - m.move < most_lines][::-1]
    before = [positions[move.move - 1] for move in claims]
    values = peer.ask(place, "values", [position.lines.tolist() for position in before])
    wrong = sum(
        move.margin + move.cost != position.lead + value or bool(move.slip) != bool(move.cost)
        for move, position, value in zip(claims, before, values, strict=True)
    )
    return asdict(review), seconds, len(claims), wrong


def alike(one: object, other: object) -> bool:
    """Equal, but for the last digit of a chance."""
    if isinstance(one, dict):
        return all(alike(value, other[key]) for key, value in one.items())
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(alike, one, other))
    return abs(one - other) < 2e-4 if isinstance(one, float) else one == other


def in_node(games: list[list[int]]) -> list[dict]:
    with tempfile.TemporaryDirectory() as scratch:
        environment = os.environ | {"ONNXRUNTIME_NODE_INSTALL": "skip"}
        run = partial(subprocess.check_output, cwd=scratch, env=environment, text=True)
        archive = run(["npm", "pack", "--silent", Path(__file__).parents[1] / "export/javascript"])
        run(["npm", "install", "--prefix", ".", f"./{archive.strip()}", "onnxruntime-node"])
        job = json.dumps([str(shipped_bundle()), games])
        answers = run(["node", "--input-type=module", "--eval", IN_NODE, job])
    return [*map(json.loads, answers.splitlines())]


@contextmanager
def server() -> Iterator[partial[httpx.Client]]:
    command = [sys.executable, "-m", "doublecross.scripts", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = process.stdout.readline().split()[2]
            yield partial(httpx.Client, base_url=url, timeout=120, trust_env=False)
        finally:
            process.terminate()


def truth(args: argparse.Namespace) -> None:
    """Every game's claims are checked from 36 free lines, and in a twentieth of them all are."""
    games = play(args.games, args.seed)
    with peer.installed(peer.RELEASE) as place:
        depths = cycle([BOARD.num_lines] + [CHECKED_LINES] * (COMPARED_EVERY - 1))
        found = [checked_review(place, *job) for job in zip(games, depths, strict=False)]
    reviews, seconds, checked, wrong = zip(*found, strict=True)
    reach = np.array([BOARD.num_lines + 1 - review["solved_from"] for review in reviews])
    certain = np.mean([review["certain"] for review in reviews])
    rows = [
        [
            f"Reviews of {len(games)} that are exact from 36 free lines",
            f"{np.mean(reach >= 36):.0%}",
        ],
        ["Exact from: the median, and the worst", f"{np.median(reach):g}, {reach.min()}"],
        ["A turning point that is certain", f"{certain:.0%} of games"],
        [
            "Exact claims that the solver of release 0.2.0 denies",
            f"{sum(wrong)} of {sum(checked):,}",
        ],
        [
            "A review's seconds: the median, and the most",
            f"{np.median(seconds):.1f}, {max(seconds):.1f}",
        ],
    ]

    games, reviews = games[::COMPARED_EVERY], reviews[::COMPARED_EVERY]
    with server() as client, client() as http:
        served = [http.post("v1/review", json={"moves": moves}).json() for moves in games]
    for name, found in ("HTTP", served), ("Node", in_node(games)):
        same = sum(map(alike, reviews, found))
        rows.append([f"Reviews on which {name} agrees with Python", f"{same} of {len(games)}"])
    table(["", "Found"], rows)


def load(args: argparse.Namespace) -> None:
    """One client asks Orion for moves, in turns alone and beside those who ask for reviews."""
    games, times, done = play(36, args.seed), {0: [], REVIEWERS: []}, []
    questions = cycle({"bot": "orion", "moves": g[:n]} for g in games for n in range(0, 60, 3))

    def review(stop: threading.Event, first: int) -> None:
        with client() as http:
            for moves in cycle(games[first::REVIEWERS]):
                done.append(http.post("v1/review", json={"moves": moves}).raise_for_status())
                if stop.is_set():
                    return

    with server() as client, client() as http:
        http.post("v1/review", json={"moves": games[0]})
        for reviewers in [0, REVIEWERS] * ROUNDS:
            stop, end = threading.Event(), perf_counter() + SECONDS
            threads = [threading.Thread(target=review, args=(stop, n)) for n in range(reviewers)]
            for thread in threads:
                thread.start()
            while (start := perf_counter()) < end:
                http.post("v1/move", json=next(questions)).raise_for_status()
                times[reviewers].append(perf_counter() - start)
                sleep(0.005)
            stop.set()
            for thread in threads:
                thread.join()
    usual, loaded = (np.percentile(each, [50, 99]) * 1e3 for each in times.values())
    rows = {"Alone": usual, f"Beside {REVIEWERS} reviewers": loaded, "Ratio": loaded / usual}
    table(
        ["A move, in ms", "Median", "99th percentile"], ([k, *v.round(1)] for k, v in rows.items())
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["truth", "load"])
    parser.add_argument("--games", type=int, default=120)
    parser.add_argument("--seed", type=int, default=3100)
    args = parser.parse_args()
    {"truth": truth, "load": load}[args.job](args)
