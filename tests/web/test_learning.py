"""Lessons and puzzles: the solver proves their answers, and the page gives them."""

import json
import re

import numpy as np
import pytest
from playwright.sync_api import expect

from doublecross.agents.scripted import LineKinds
from doublecross.arena.exam.puzzles import TOPICS
from doublecross.arena.exam.questions import Question
from doublecross.env import Board, Positions, Solver, format_move, parse_moves, parse_position
from doublecross.env.chains import find_chains
from doublecross.server.page import page_files

FILES = page_files("server")
LESSONS, SKILLS = json.loads(FILES["web/learn/lessons.json"]).values()
PUZZLES = json.loads(FILES["web/learn/puzzles.json"])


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
    assert f"<dt>{lesson['term']}</dt>".encode() in FILES["index.html"]


@pytest.mark.parametrize("skill", SKILLS, ids=lambda skill: skill["id"])
def test_a_puzzles_right_lines_are_the_exams_and_every_other_has_an_answer(skill):
    board, solver = Board(), Solver()
    assert len(PUZZLES[skill["id"]]) >= 20
    for puzzle in PUZZLES[skill["id"]]:
        lines = parse_position(board, puzzle["lines"])
        question = Question(board, lines, puzzle["lead"], solver.move_values(board, lines))
        assert puzzle["right"] == np.flatnonzero(question.answers[TOPICS[skill["id"]]]).tolist()
        assert kinds_of_wrong(board, lines, puzzle["right"]) <= set(skill["wrong"])
    assert f"<dt>{skill['term']}</dt>".encode() in FILES["index.html"]


def test_the_lessons_answer_every_try_and_progress_is_kept(visit, served):
    page = visit(served, "phone")
    page.button("Lessons").click()
    answer = page.get_by_role("status")
    for number, lesson in enumerate(LESSONS, 1):
        expect(page.locator("#task")).to_contain_text(lesson["task"])
        if lesson["id"] == "shortest":
            page.line("b1-b2").tap()
            expect(answer).to_have_text("That offers me 5 boxes. One chain here is much shorter.")
            page.button("Try again").press("Enter")
            expect(page.locator("#exercise :focus")).to_have_count(1)
        for step in lesson["steps"]:
            page.line(step["right"].split()[0]).tap()
            expect(answer).to_have_text(step["praise"])
        if number == 4:
            page.close()
            page = visit(served, context=page.context)
            page.button("Lessons").click()
            answer = page.get_by_role("status")
        else:
            page.button("Next").click()

    expect(page.locator("#task")).to_contain_text(SKILLS[0]["task"])
    for puzzle, helped in zip(PUZZLES["free_box"], [False, True], strict=False):
        if helped:
            page.button("Show me").click()
        page.line(format_move(Board(), puzzle["right"][0])).tap()
        expect(answer).to_have_text(SKILLS[0]["praise"])
        expect(page.locator("#topic :checked")).to_contain_text("(1 of")
        page.button("Next").click()
    page.button("Box?").click()
    expect(page.locator(".sought")).to_have_text("Box")
