"""The time of one move from an exported bot, beside the same bot in eager torch, on one core.

The peer is the very computation that was exported, run by torch. The second peer is the project's
own agent, which runs as compiled code. The runtime's time includes checking the
position and hashing the seed.
"""

import statistics
from collections.abc import Callable
from time import perf_counter

import numpy as np
import torch
from tables import headline, table

from doublecross.agents.network.base import probabilities
from doublecross.agents.network.features.geometry import geometry
from doublecross.agents.policy import sample
from doublecross.arena.ladder.directory import Ladder
from doublecross.env import Positions, format_position
from doublecross.export.bundle_specs import open_bundle
from doublecross.export.parity import varied_positions

ROUNDS, POSITIONS = 9, 500


def main() -> None:
    torch.set_num_threads(1)
    bundle, ladder = open_bundle("shipped"), Ladder.shipped()
    top, board, rng = ladder.levels[-1], ladder.board, np.random.default_rng(0)
    agent, tables = ladder.agent(top), geometry(board, torch.device("cpu"))
    positions = varied_positions(board, POSITIONS)
    lines, lead = positions.lines[:, None], positions.lead[:, None]
    texts = [format_position(row) for row in positions.lines]

    @torch.inference_mode()
    def eager(i: int) -> object:
        drawn, ahead = torch.tensor(lines[i]).float(), torch.tensor(lead[i]).float()
        logits, *_ = agent.network(tables, agent.network.describe(tables, drawn, ahead))
        return sample(probabilities(logits, drawn, agent.temperature).numpy(), rng)

    players: dict[str, Callable[[int], object]] = {
        "Eager torch": eager,
        "Compiled, as the arena plays it": lambda i: agent.act(
            Positions(board.rows, board.cols, lines[i], lead[i]), rng
        ),
        "The Python runtime's `move`": lambda i: bundle.move(
            top.name, texts[i], int(lead[i, 0]), seed=7
        ),
    }

    def seconds(move: Callable[[int], object]) -> float:
        start = perf_counter()
        for i in range(POSITIONS):
            move(i)
        return (perf_counter() - start) / POSITIONS

    # Interleaved, so that a change in the machine's load touches all alike. The first warms up.
    rounds = [[seconds(move) for move in players.values()] for _ in range(ROUNDS + 1)][1:]
    rows = []
    for index, name in enumerate(players):
        time = statistics.median(times[index] for times in rounds)
        ratio = statistics.median(times[0] / times[index] for times in rounds)
        rows.append([name, f"{time * 1e3:.2f}", f"{ratio:.1f}×"])
    table([top.name, "A move, in ms", "Ratio"], rows)
    headline("Milliseconds for a move of Orion's on a server", rows[2][1], "torch", rows[0][1])
    print(
        f"The largest model is {max(len(bundle.files[b.file]) for b in bundle.bots) / 1e6:.1f} MB."
    )


if __name__ == "__main__":
    main()
