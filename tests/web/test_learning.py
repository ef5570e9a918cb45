"""Lessons and puzzles: the solver proves their answers, and the page gives them."""

import json
import re

import numpy as np
import pytest
from playwright.sync_api import expect

from doublecross.agents.scripted import LineKinds
from doublecross.arena.exam.puzzles import make_puzzles
from doublecross.core.rules import Position, on_offer, play
from doublecross.env import Board, Positions, Solver, format_move, parse_moves, parse_position
from doublecross.env.chains import find_chains
from doublecross.server.page import page_files

FILES = page_files("server")
LESSONS, SKILLS = json.loads(FILES["web/learn/lessons.json"]).values()
PUZZLES = json.loads(FILES["web/learn/puzzles.json"])
TERMS = re.findall(r'^  "?([\w -]+)"?:', FILES["web/words.js"].decode().split("glossary")[-1], re.M)
NEXT = '#exercise [aria-disabled="false"], #task:has-text("Well played")'
WATCH_RED = """() => {
    window.mostRed = 0;
    const count = () => (mostRed = Math.max(mostRed, exercise.querySelectorAll(".box.red").length));
    new MutationObserver(count).observe(exercise, { attributes: true, subtree: true });
}"""


def kinds_of_wrong(board, lines, right):
    kinds = LineKinds.of(Positions(board.rows, board.cols, lines[None], np.array([0])))
    takes, safe = kinds.captures[0], kinds.safe[0] & ~kinds.captures[0].any()
    wrong = set(np.flatnonzero(lines == 0)) - set(right)
    return {"takes" if takes[line] else "safe" if safe[line] else "gives" for line in wrong}


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson["id"])
def test_a_lessons_right_lines_are_the_solvers_and_every_other_has_an_answer(lesson):
    board, solver = Board(lesson["rows"], lesson["cols"]), Solver()
    lines = np.zeros(board.num_lines, np.uint8)
    lines[parse_moves(board, lesson["drawn"])] = 1
    if score := re.search(r"win (\d) to (\d)", lesson["steps"][-1]["praise"]):
        assert solver.value(board, lines) == int(score[1]) - int(score[2])
    for step in lesson["steps"]:
        right = parse_moves(board, step["right"])
        assert sorted(right) == solver.best_lines(board, lines)
        assert kinds_of_wrong(board, lines, right) == set(step.get("wrong", ()))
        assert len(right) == 1 or step is lesson["steps"][-1]
        lines[right[0]] = 1
    if lesson["id"] == "count":
        assert [len(chain.boxes) for chain in find_chains(board, lines)] == [3, 3, 3]
    assert lesson["term"] in TERMS


@pytest.mark.parametrize("skill", SKILLS, ids=lambda skill: skill["id"])
def test_a_puzzle_accepts_just_the_lines_that_do_as_it_says_and_they_win(skill):
    board, solver, kind = Board(), Solver(), skill["id"]
    assert len(PUZZLES[kind]) >= 20
    for puzzle in PUZZLES[kind]:
        lines, lead, right = parse_position(board, puzzle["lines"]), puzzle["lead"], puzzle["right"]
        values = solver.move_values(board, lines)
        assert right == [line for line, value in values.items() if lead + value > 0]
        after = {line: play(board, Position(lines, lead), line) for line in values}
        takes = [line for line, (_, boxes) in after.items() if boxes]
        gives = {line: on_offer(board, then.lines) for line, (then, _) in after.items()}
        least = min(gives.values())
        if kind == "free_box":
            assert right == takes
        elif kind == "double_deal":
            assert takes and not set(takes) & set(right)
        else:
            assert not takes and bool(least) == (kind == "shortest_chain")
            assert kind == "control" or right == [line for line in gives if gives[line] == least]
        assert kinds_of_wrong(board, lines, right) <= set(skill["wrong"])
    assert skill["term"] in TERMS


def test_the_puzzles_are_made_again_as_they_are_and_an_unsound_one_is_replaced():
    assert make_puzzles(PUZZLES) == PUZZLES
    lost = PUZZLES["free_box"][0] | {"lead": -25}
    [made] = make_puzzles(PUZZLES | {"free_box": [lost]}, 1)["free_box"]
    assert made["lines"] != lost["lines"]


def test_the_lessons_answer_every_try_keep_their_place_and_lead_to_a_game(visit, served):
    page = visit(served, "phone")
    page.tab("Lessons")
    for number, lesson in enumerate(LESSONS, 1):
        expect(page.locator("#task")).to_contain_text(lesson["task"])
        if lesson["id"] == "shortest":
            page.line("b1-b2").tap()
            expect(page.message).to_have_text(
                "That offers me 5 boxes. One chain here is much shorter."
            )
            expect(page.line("b1-b2")).to_be_enabled()  # it is taken back, unasked
        for step in lesson["steps"]:
            page.line(step["right"].split()[0]).tap()
            expect(page.message).to_have_text(step["praise"])
        if number == 4:
            for move, shown in (page.reload, lesson), (page.go_back, LESSONS[2]):
                move()
                expect(page.locator("#task")).to_contain_text(shown["task"])
            page.close()
            page = visit(served, context=page.context)
            page.tab("Lessons")
        else:
            page.button("Next" if number < len(LESSONS) else "Play Altair").click()
    expect(page.locator("#red .name")).to_have_text("Altair")
    expect(page.locator("#board")).to_be_visible()


@pytest.mark.parametrize("where", ["served", "static"])
def test_a_puzzle_refutes_a_wrong_line_and_is_played_out_against_perfect_replies(
    request, visit, where
):
    board, solver, puzzle = Board(), Solver(), PUZZLES["double_deal"][0]
    page = visit(request.getfixturevalue(where) + "#puzzle=73")
    expect(page.locator("#task")).to_contain_text("Puzzle 73")
    lines = parse_position(board, puzzle["lines"])
    values = solver.move_values(board, lines)
    wrong = min(values, key=values.get)
    own = (25 + puzzle["lead"] + values[wrong]) // 2
    page.evaluate(WATCH_RED)
    page.line(format_move(board, wrong)).click()
    expect(page.message).to_contain_text(f"I win, {25 - own} to {own}")
    expect(page.line(format_move(board, wrong))).to_be_enabled()
    assert page.evaluate("mostRed") >= 13

    page.line(format_move(board, puzzle["right"][0])).click()
    expect(page.locator("#topic :checked")).to_contain_text("Double-deal (1/")
    page.button("Play it out").click()
    while page.wait_for_selector(NEXT) and "Well played" not in page.inner_text("#task"):
        lines[parse_moves(board, page.named("#exercise .drawn"))] = 1
        blue, red = (page.locator(f"#exercise .box.{seat}").count() for seat in ("blue", "red"))
        assert blue - red + solver.value(board, lines) == puzzle["lead"] + max(values.values())
        page.line(format_move(board, solver.best_lines(board, lines)[0])).click()
    assert page.locator("#exercise .box.blue").count() >= 13


def test_each_day_has_its_puzzle_and_a_puzzle_has_a_link(visit, served):
    page, links = visit(served + "#puzzle=999"), []
    expect(page.message).to_contain_text("leads to nothing")
    for day in "2027-01-01T08:00", "2027-01-01T20:00", "2027-01-02T08:00":
        page.clock.set_fixed_time(day)
        page.menu("Today's puzzle")
        expect(page.locator("#task")).to_contain_text("today's")
        links.append(page.link())
    assert links[0] == links[1] != links[2]
    assert visit(links[2]).named("#exercise .drawn") == page.named("#exercise .drawn") != []
