"""Today's trainer beside that of release 0.3.0, in turns on one machine.

strength  a shorter run against the release's longer one: speed, memory and head-to-head score
methods   the same work in each: starting up, imitation, a style, a held run and the curriculum
serial    the share of today's work that further cores cannot take
torch     today's compiled passes against torch, in each precision; and torch's own optimisers
"""

import argparse
import json
import os
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from time import perf_counter, process_time, thread_time
from timeit import repeat
from typing import Any
from unittest.mock import patch

import torch
from peer import installed
from tables import percent, table

from doublecross.agents import load_agent
from doublecross.agents.network.base import new_network
from doublecross.agents.network.shape import Shape
from doublecross.arena import play_match
from doublecross.parallel.threads import Job
from doublecross.training import TrainConfig, train
from doublecross.training.optimiser import Optimiser
from doublecross.training.selfplay import SelfPlay

RELEASE, GAMES = "7818264", 2000
MINUTES = {"default": (3, 110 / 60), "full": (12, 7.5)}  # the release's, and today's
TRAIN = "-m", "doublecross.scripts", "train", "--json"
METHODS = {
    "Imitating games": "imitate.games=../games/games.jsonl steps=2000000",
    "Imitating an agent": "imitate.agent=hard steps=500000",
    "A style": "init=lyra style.reward=gambit ppo.learning_rate=2e-3 steps=500000",
    "A held run": "init=lyra ppo.hold=1 steps=500000",
}
CURRICULUM = """
from doublecross.parallel.workers import Workers
from doublecross.training import CurriculumConfig, TrainConfig
from doublecross.training.curriculum import Curriculum

with Workers() as workers:
    Curriculum(TrainConfig("run"), CurriculumConfig(), workers).finish(lambda *_: 0, lambda: False)
"""


def python(source: Path, folder: Path, *words: str) -> dict[str, Any]:
    """What it prints, with its whole time and its peak memory in MB."""
    folder.mkdir(exist_ok=True)
    environment = os.environ | {"PYTHONPATH": str(source), "NUMBA_CACHE_DIR": f"{source}/compiled"}
    started, command = perf_counter(), [sys.executable, *words]
    with subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE) as process:
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"this failed: {' '.join(words)}")
    found = {"whole": perf_counter() - started, "memory": usage.ru_maxrss / 1024}
    return json.loads(printed or "{}") | found


def pair(then: float, now: float, form: str = ",.0f") -> str:
    return f"{then:{form}} → {now:{form}} ({now / then:.2f}×)"


def strength(args: argparse.Namespace, scratch: Path) -> None:
    rows = []
    with installed(RELEASE) as then, installed("HEAD") as now:
        for source in then, now:  # so that no run's peak is that of compiling
            python(source, source / "first", *TRAIN, "steps=1", f"preset={args.preset}")
        for seed in args.seeds:
            runs, bots = [], []
            for source, minutes in zip((then, now), MINUTES[args.preset], strict=True):
                out = scratch / f"{seed}-{minutes}"
                keys = f"out={out}", f"preset={args.preset}", f"seed={seed}", f"minutes={minutes}"
                runs.append(python(source, scratch, *TRAIN, *keys))
                bots.insert(0, load_agent(out))
            speeds = [run["steps"] / run["seconds"] for run in runs]
            score = play_match(*bots, games=GAMES, seed=seed).score
            rows.append([*speeds, *(run["memory"] for run in runs), runs[1]["cores_busy"], score])
    rows.append([fmean(column) for column in zip(*rows, strict=True)])
    table(
        ["Seed", "Steps a second", "Peak memory, MB", "Cores busy", "Score against 0.3.0"],
        (
            [seed, pair(*row[:2]), pair(*row[2:4]), f"{row[4]:.2f}", *percent(row[5])]
            for seed, row in zip([*args.seeds, "mean"], rows, strict=True)
        ),
    )


def methods(_: argparse.Namespace, scratch: Path) -> None:
    jobs = dict.fromkeys(("A first start", "A later start"), (*TRAIN, "steps=1"))
    jobs |= {name: (*TRAIN, *keys.split()) for name, keys in METHODS.items()}
    jobs["The curriculum"] = "-c", CURRICULUM
    arena = "arena", "medium", "hard", "--games", "2000", "--out", scratch / "games"
    subprocess.run([sys.executable, *TRAIN[:2], *arena], stdout=subprocess.DEVNULL, check=True)

    def rows(*sources: Path) -> Iterator[list[str]]:
        for name, words in jobs.items():
            runs = [python(s, scratch / f"{name} {n}", *words) for n, s in enumerate(sources)]
            training = pair(*(run["seconds"] for run in runs), ".1f") if name in METHODS else ""
            yield [name, pair(*(run["whole"] for run in runs), ".1f"), training]

    with installed(RELEASE) as then, installed("HEAD") as now:
        table(["", "Seconds in all", "Of those, training"], rows(then, now))


def serial(args: argparse.Namespace, scratch: Path) -> None:
    """On one thread, time the pieces of the passes and of the solver. All the rest is serial."""
    seconds, inside = Counter[str](), ["learner"]

    def timed(function: Callable[..., Any], name: str) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            inside.append(name)
            started = thread_time()
            try:
                return function(*arguments)
            finally:
                spent = thread_time() - started
                seconds[inside.pop()] += spent
                seconds[inside[-1]] -= spent

        return call

    def note(*_: object) -> None:
        marks.append({**seconds, "learner": seconds["learner"] + process_time()})

    marks: list[dict[str, float]] = []
    with (
        patch.object(Job, "_take_pieces", timed(Job._take_pieces, "pieces")),
        patch.object(SelfPlay, "act", timed(SelfPlay.act, "actors")),
    ):
        train(TrainConfig(scratch, seed=args.seeds[0], minutes=2, threads=1), progress=note)
    parts = {
        "pieces": "In pieces, which any core takes: the passes and the solver",
        "learner": "Serial, in the learner: the optimiser, sampling, evaluation and saving",
        "actors": "Serial, in the actors: the environment, the opponents and the basics",
    }
    spent = {name: marks[-1][name] - marks[0][name] for name in parts}
    total = sum(spent.values())
    table(["", "Share of the work"], ([parts[n], *percent(spent[n] / total)] for n in parts))


def against_torch(args: argparse.Namespace, scratch: Path) -> None:
    speeds = {}
    for way in "compiled", "torch":
        for precision in "float32", "bfloat16":
            with ExitStack() as stack:
                if way == "torch":
                    place = "doublecross.agents.network.agent.why_not_compiled"
                    stack.enter_context(patch(place, lambda _: "it is being compared"))
                keys = {"seed": args.seeds[0], "minutes": 0.4, "precision": precision}
                run = train(TrainConfig(scratch / f"{way}-{precision}", **keys))
            speeds[way, precision] = run.steps / run.seconds
    best = max(speed for (way, _), speed in speeds.items() if way == "torch")
    table(
        ["Passes", "Precision", "Steps a second", "Over torch's best"],
        ([*key, f"{speed:,.0f}", f"{speed / best:.2f}×"] for key, speed in speeds.items()),
    )

    torch.set_num_threads(1)
    network = new_network(Shape())
    ours, matrices = Optimiser(network, {}, False), network.muon_parameters()
    others = [each for each in network.parameters() if not any(each is m for m in matrices)]
    theirs = torch.optim.Muon(matrices), torch.optim.Adam(others, fused=True)
    for each in network.parameters():
        each.grad = torch.randn_like(each)
    gradient, rate = torch.randn_like(ours.weights), torch.tensor(1e-3)
    steps = lambda: ours.step(gradient, rate, rate, 0), lambda: [each.step() for each in theirs]
    own, peer = (1000 * min(repeat(step, number=1, repeat=50)) for step in steps)
    print(
        f"A step of our optimiser takes {own:.2f} ms, and of torch's Muon and Adam {peer:.2f} ms."
    )


def main() -> None:
    jobs = {"strength": strength, "methods": methods, "serial": serial, "torch": against_torch}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("job", choices=jobs)
    parser.add_argument("--preset", choices=MINUTES, default="default")
    parser.add_argument("--seeds", type=int, nargs="+", default=[4401, 4402, 4403, 4404, 4405])
    args = parser.parse_args()
    with TemporaryDirectory() as scratch:
        jobs[args.job](args, Path(scratch))


if __name__ == "__main__":
    main()
