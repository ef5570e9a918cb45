"""Notation and the dial mean the same in Python and in JavaScript: `cases.json` says what."""

import json
import re
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from doublecross.env import Board, format_move, format_position, parse_move, parse_moves
from doublecross.export.runtime import MoveError, load_bundle

CASES = json.loads(Path(__file__).with_name("cases.json").read_text(encoding="utf-8"))
READERS = {"formatMove": format_move, "parseMove": parse_move, "parseMoves": parse_moves}


def attempt(call, *arguments):
    """What it gives, or its refusal up to the user's value, which each language quotes its way."""
    try:
        return call(*arguments)
    except MoveError as error:
        return {"refused": unquoted(str(error))}


def unquoted(message):
    return re.sub(r"""got .*|["']""", "", message)


def from_node(result):
    if isinstance(result, dict) and result["error"] == "MoveError":
        return {"refused": unquoted(result["message"])}
    return result


def in_python(name, size, given):
    return attempt(READERS[name], Board.parse(size), given)


def in_javascript(ask_node, name, size, given):
    calls = [[name, asdict(Board.parse(size)), given]]
    return from_node(ask_node(None, calls=calls)["results"][0])


def is_as_expected(result, expected):
    if isinstance(expected, dict):
        return isinstance(result, dict) and expected["refused"] in result["refused"]
    return result == expected


@pytest.mark.parametrize(
    ("name", "size", "given", "expected"),
    [(name, *case) for name in READERS for case in CASES[name]],
)
def test_a_case_of_notation(ask_node, name, size, given, expected):
    result = in_python(name, size, given)
    assert is_as_expected(result, expected), result
    assert in_javascript(ask_node, name, size, given) == result


@pytest.mark.parametrize(("bot", "expected"), CASES["dial"])
def test_a_setting_of_the_dial(ask_node, fixtures, bot, expected):
    """The bundle has two levels, and the expected figure is the upper one's weight."""
    directory = fixtures / "bundle-v1-dial"
    bundle = load_bundle(directory)
    empty = "0" * bundle.board.num_lines
    [in_node] = ask_node(directory, [(bot, empty, 0, 1)])["answers"]
    results = attempt(bundle.probabilities, bot, empty), in_node.get("probs") or from_node(in_node)
    low, high = (bundle.probabilities(each.name, empty) for each in bundle.bots)
    for result in results:
        if isinstance(expected, dict):
            assert is_as_expected(result, expected)
        else:
            assert (result - low) @ (high - low) / np.square(high - low).sum() == pytest.approx(
                expected, abs=1e-3
            )


WORDS = [
    "a1-b1",
    "B2 b1",
    "c3c4",
    "a1b2",
    "a1a1",
    "z1z2",
    "0",
    "1",
    "2",
    "7",
    "99",
    "1.",
    "2.",
    "3)",
]
GAPS = [" ", " ", ", ", ",", "\n", "\r\n", "", "[", "] ", ".", "\ufeff", "x"]


@settings(max_examples=600)
@given(st.lists(st.tuples(st.sampled_from(WORDS), st.sampled_from(GAPS)), max_size=6))
def test_both_languages_read_any_text_alike(ask_node, parts):
    text = "".join(map("".join, parts))
    assert in_javascript(ask_node, "parseMoves", "3x3", text) == in_python(
        "parseMoves", "3x3", text
    )


def test_javascript_turns_lines_into_names_and_places_and_back(ask_node):
    board, size = Board(2, 3), {"rows": 2, "cols": 3}

    def call(name, rows):
        return ask_node(None, calls=[[name, *row] for row in rows])["results"]

    names = [format_move(board, line) for line in range(17)]
    assert call("formatMove", [(size, line) for line in range(17)]) == names
    assert call("parseMove", [(size, name) for name in names]) == [*range(17)]
    arrays = []
    for place in call("placeOf", [(size, line) for line in range(17)]):
        arrays.append(([[None] * 3 for _ in range(3)], [[False] * 4 for _ in range(2)]))
        arrays[-1][not place["horizontal"]][place["row"]][place["col"]] = 1
    assert call("linesFromArrays", arrays) == [format_position(row) for row in np.eye(17)]
    assert "horizontal needs R + 1 rows" in call("linesFromArrays", [arrays[0][::-1]])[0]["message"]
