import json
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from doublecross.agents import load_agent
from doublecross.env import (
    Board,
    BudgetError,
    DoublecrossError,
    Games,
    IllegalMoveError,
    Solver,
    parse_position,
)
from doublecross.env.chains import find_chains, free_sides


@pytest.fixture(scope="module")
def solver():
    """Shared between positions and boards, so that a wrong entry in its table would show."""
    return Solver()


def exhaustive(board, lines):
    """Each free line's value, from the values of all subsets of the free lines. No shortcuts."""
    free = np.flatnonzero(lines == 0).tolist()
    boxes = [sum(1 << free.index(x) for x in box if x in free) for box in board.box_lines.tolist()]
    subsets = np.arange(1 << len(free))  # a bit for each line that is still free
    size, value = np.bitwise_count(subsets), np.zeros(len(subsets), dtype=np.int64)

    def draw(left, bit):
        closed = sum((left & box == bit).astype(np.int64) for box in boxes if box & bit)
        return np.where(closed > 0, closed + value[left ^ bit], -value[left ^ bit])

    for count in range(1, len(free) + 1):
        layer = subsets[size == count]
        value[layer] = -100
        for bit in (1 << index for index in range(len(free))):
            left = layer[layer & bit > 0]
            value[left] = np.maximum(value[left], draw(left, bit))
    return {line: int(draw(subsets[-1:], 1 << index)[0]) for index, line in enumerate(free)}


def drawn(board, lines):
    return np.isin(np.arange(board.num_lines), lines).astype(np.uint8)


def reached(board, spec, free, seed):
    games, agent, rng = Games(board), load_agent(spec), np.random.default_rng(seed)
    for _ in range(board.num_lines - free):
        games.play(agent.act(games.positions(), rng))
    return games.lines[0]


def assert_exact(solver, board, lines):
    expected = exhaustive(board, lines)
    value = max(expected.values(), default=0)
    best = [line for line in expected if expected[line] == value]
    assert solver.best_lines(board, lines) == best
    assert solver.value(board, lines) == value
    assert solver.move_values(board, lines) == expected
    return best


@settings(max_examples=300)
@given(st.integers(1, 4), st.integers(1, 5), st.data())
def test_any_set_of_lines_is_solved_as_exhaustive_search_does(solver, rows, cols, data):
    board = Board(rows, cols)
    free = data.draw(st.sets(st.integers(0, board.num_lines - 1), max_size=14))
    assert_exact(solver, board, 1 - drawn(board, list(free)))


@pytest.mark.slow
def test_played_positions_with_captures_loops_and_double_deals_are_too(solver):
    rng, seen = np.random.default_rng(0), Counter()
    for seed in range(800):
        board = Board.parse(rng.choice(["2x3", "2x4", "3x3", "3x4", "4x4"]))
        spec = rng.choice(["random", "medium", "hard", "hard"])
        lines = reached(board, spec, rng.integers(8, 18), seed)
        best = assert_exact(solver, board, lines)
        capturable = board.box_lines[free_sides(board, lines) == 1]
        seen["capture"] += len(capturable) > 0
        seen["double-deal"] += len(capturable) > 0 and not np.isin(best, capturable).any()
        seen["loop"] += any(chain.loop for chain in find_chains(board, lines))
    assert min(seen.values()) >= 20, seen


def test_a_crowded_table_changes_no_value():
    board, small = Board(5, 5), Solver(table_megabytes=1)
    for seed in range(3):
        lines = reached(board, "hard", 38, seed)
        assert small.move_values(board, lines) == Solver().move_values(board, lines)


EMPTY = [(1, [-1, 0, -1, 0, -1]), (2, [0, 2, -2, 2, -2]), (3, [-1, -2, -3])]


@pytest.mark.parametrize(("rows", "by_columns"), EMPTY)
def test_empty_boards(solver, rows, by_columns):
    boards = [Board(rows, cols + 1) for cols in range(len(by_columns))]
    assert [solver.value(board, drawn(board, [])) for board in boards] == by_columns


def test_the_2x2_board_is_won_from_the_border(solver):
    values = solver.move_values(Board(2, 2), np.zeros(12))
    assert values == {line: 0 if line in (2, 3, 7, 10) else 2 for line in range(12)}


PROBLEMS = [  # problems 3.1 to 3.7 and 12.15 of Berlekamp's The Dots and Boxes Game
    ("3x3", "0 1 4 5 10 12 16 17 21 23", [8], 3),
    ("3x3", "0 1 2 13 15 16 17 18 19 21 22 23", [9, 20], 5),
    ("3x3", "0 1 2 13 15 16 17 18 19 21 22", [3], 3),
    ("3x3", "0 1 2 4 5 9 12 17 19 21 23", [10, 11, 18], 1),
    ("3x3", "1 2 3 4 7 8 9 12 14 16 19 20", [0], 3),
    ("3x3", "5 7 8 9 13 14 17 20", [3, 10, 16, 22], 1),
    ("3x3", "0 4 12 14 15 16 18 19 22", [5], 3),
    ("5x5", "0 2 6 9 13 15 16 19 20 22 23 24 27 31 33 35 37 45 51 58", [43], 1),
]


@pytest.mark.parametrize(("size", "lines", "best", "value"), PROBLEMS)
def test_berlekamps_problems(solver, size, lines, best, value):
    board = Board.parse(size)
    lines = drawn(board, [int(line) for line in lines.split()])
    assert (solver.best_lines(board, lines), solver.value(board, lines)) == (best, value)


def endgame(chains, loops):
    """A 9x9 position with chains of three in its corners, and loops across its middle."""
    board, free = Board(9, 9), []
    corners = [((0, 2), 0, 1), ((0, 6), 9, 7), ((8, 2), 0, 1)]
    for (row, col), wall, step in corners[:chains]:  # three boxes in a row, from wall to border
        first = min(wall, step)
        free += [board.vertical(row, c) for c in range(first, first + 3)]
        free.append(board.horizontal(row + (row > 0), col))
    for index, size in enumerate(loops):
        left, width = 4 * index, size // 2
        free += [board.vertical(row, left + c) for row in (3, 4) for c in range(1, width)]
        free += [board.horizontal(4, left), board.horizontal(4, left + width - 1)]
    return board, 1 - drawn(board, free)


@pytest.mark.parametrize(
    ("position", "line", "value"),
    [
        ("110111111111011100100011111111100111100111001001011001101111", 19, -14),
        ("111111000010111100101111111111111101111001111001110001111111", 46, -12),
    ],
)
def test_late_5x5_lines_whose_cost_is_easy_to_underrate(solver, position, line, value):
    board, lines = Board(5, 5), parse_position(Board(5, 5), position)
    assert_exact(solver, board, lines)
    assert solver.move_values(board, lines)[line] == value


ENDGAMES = [(2, [], 2), (3, [], 1), (0, [4, 4], 0), (2, [4], 2), (1, [6, 6], 3)]


@pytest.mark.parametrize(("chains", "loops", "for_control"), ENDGAMES)
def test_long_chains_and_loops(solver, chains, loops, for_control):
    board, lines = endgame(chains, loops)
    found = sorted((len(c.boxes), c.loop, c.open) for c in find_chains(board, lines))
    assert found == [(3, False, False)] * chains + [(size, True, False) for size in loops]
    assert solver.value(board, lines) == -for_control


def test_sixty_four_free_lines_are_the_limit(solver):
    board = Board(9, 9)
    rows = [board.vertical(row, col) for row in range(6) for col in range(10)]
    lines = 1 - drawn(board, [*rows, *board.box_lines[-1][[1, 3]], *board.box_lines[-9][[1, 2]]])
    assert solver.value(board, lines) == -34  # two lone boxes cancel; six chains of 9 net 5*5 + 9
    lines[0] = 0
    with pytest.raises(BudgetError, match="at most 64 free lines, and this position has 65"):
        solver.value(board, lines)


def test_running_out_of_budget_is_an_error_and_spoils_nothing():
    board, solver = Board(3, 3), Solver(budget=2000)
    with pytest.raises(BudgetError, match="24 free lines, is beyond the solver's budget of 2,000"):
        solver.value(board, np.zeros(24))
    solver.budget = 10**7
    assert solver.move_values(board, np.zeros(24)) == Solver().move_values(board, np.zeros(24))


@pytest.mark.slow
def test_memory_is_the_tables_and_is_clamped_to_what_webassembly_can_address(solver):
    for megabytes, expected in (3, 2), (16_384, 2048):
        own = Solver(table_megabytes=megabytes)
        assert own.value(Board(2, 5), np.zeros(27)) == -2
        assert 0 < own._engine._memory.data_len(own._engine._store) - (expected << 20) < 1 << 20
    assert len(pickle.dumps(solver)) < 200


def test_a_search_frees_the_interpreter():
    solver, turns = Solver(), 0
    solver.value(Board(1, 1), np.zeros(4))
    thread = threading.Thread(target=solver.outcome, args=(Board(3, 4), np.zeros(31), 0, 10**6))
    thread.start()
    while thread.is_alive():
        turns += 1
        time.sleep(0.001)
    assert turns > 10


@pytest.mark.slow
def test_node_finds_the_same_values(node_project):
    """The known problems, and random positions that an exhaustive search can check."""
    rng, cases = np.random.default_rng(0), []
    for size, lines, best, value in PROBLEMS:
        board = Board.parse(size)
        cases.append((board, drawn(board, [int(n) for n in lines.split()]), value, best))
    for rows, by_columns in EMPTY:
        boards = (Board(rows, cols + 1) for cols in range(len(by_columns)))
        cases += [(b, drawn(b, []), v, None) for b, v in zip(boards, by_columns, strict=True)]
    for chains, loops, for_control in ENDGAMES:
        cases.append((*endgame(chains, loops), -for_control, None))
    cases.append((Board(3, 4), np.zeros(31, int), 0, None))
    for _ in range(300):
        board = Board(*rng.integers(1, 5, 2))
        lines = 1 - drawn(board, rng.integers(board.num_lines, size=14))
        values = exhaustive(board, lines)
        value = max(values.values())
        cases.append((board, lines, value, [n for n in values if values[n] == value]))
    script = """
        import { readFileSync } from "node:fs";
        import { Board } from "./node_modules/doublecross-runtime/board.js";
        import { Engine } from "./node_modules/doublecross-runtime/engine.js";
        for (const [rows, cols, lines, wantsBest] of JSON.parse(readFileSync(0))) {
          const engine = new Engine(new Board(rows, cols));
          const free = wantsBest ? [...lines.keys()].filter((line) => !lines[line]) : [];
          await engine.afresh(async () => {
            engine.work = 1e8;
            engine.ask({ lines, lead: 0 });
            engine.solve(free, 1, free.length);
            const { values } = engine;
            const best = free.filter((line) => values[line] === values.at(-1));
            console.log(JSON.stringify([values.at(-1), wantsBest ? best : null]));
          });
        }"""
    asked = json.dumps(
        [(b.rows, b.cols, lines.tolist(), bool(best)) for b, lines, _, best in cases]
    )
    command = ["node", "--input-type=module", "--eval", script]
    out = subprocess.check_output(command, input=asked, cwd=node_project, text=True)
    assert [*map(json.loads, out.splitlines())] == [[value, best] for *_, value, best in cases]


def test_a_random_best_line_is_uniform_over_the_best(solver):
    rng = np.random.default_rng(0)
    counts = Counter(solver.random_best_lines(Board(2, 2), np.zeros((1600, 12)), rng))
    assert sorted(counts) == [0, 1, 4, 5, 6, 8, 9, 11]
    assert all(150 < count < 250 for count in counts.values())
    with pytest.raises(IllegalMoveError, match="the game is over"):
        solver.random_best_lines(Board(1, 1), np.ones((1, 4)), rng)


def test_a_batch_of_best_lines_goes_on_where_a_slice_of_work_ends(solver, monkeypatch):
    board = Board(3, 3)
    lines = (np.random.default_rng(0).random((40, 24)) < 0.3).astype(np.uint8)
    whole = solver.random_best_lines(board, lines, np.random.default_rng(1))
    assert all(
        line in solver.best_lines(board, row) for line, row in zip(whole, lines, strict=True)
    )
    monkeypatch.setattr("doublecross.core.solver.engine._SLICE", 60)
    assert Solver().random_best_lines(board, lines, np.random.default_rng(1)) == whole


@pytest.mark.parametrize("lines", [np.zeros(11), np.full(12, 2), np.zeros((2, 12))])
def test_lines_that_do_not_fit_the_board_are_refused(solver, lines):
    with pytest.raises(DoublecrossError, match="lines"):
        solver.value(Board(2, 2), lines)


def test_ctrl_c_stops_a_search():
    script = """
import signal, threading
from doublecross.env import Board, Solver
signal.signal(signal.SIGINT, signal.default_int_handler)
solver = Solver(budget=10**15)
assert solver.value(Board(2, 3), [0] * 17) == -2
threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
solver.value(Board(5, 5), [0] * 60)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=120)
    assert done.returncode == -signal.SIGINT
    assert b"in _solve" in done.stderr
