"""One game at a prompt: a person against an agent."""

import sys
from functools import cached_property

import numpy as np

from doublecross.agents import load_agent
from doublecross.arena.games.records import Record
from doublecross.arena.ladder.directory import Ladder
from doublecross.core.errors import printable
from doublecross.core.rules import SEATS
from doublecross.env import Agent, Board, Games, NotationError, format_move, parse_move, render_text
from doublecross.storage import decode

_MAX_INPUT_LENGTH = 1000
_COMMANDS = ("status", "undo", "hint", "help", "quit")
_HELP = """\
Draw a line by naming its two dots, as in a1-b1. Whoever draws a box's fourth side claims it and
moves again, and most boxes wins. The commands, which may be cut short, as in sta:
  status  show the board      undo  take back your last line
  hint    suggest a line      quit  leave"""


class TerminalGame:
    def __init__(self, board: Board, name: str, agent: Agent, seat: int, seed: int) -> None:
        self.board, self.name, self.agent, self.seat, self.seed = board, name, agent, seat, seed
        self.game = Games(board)
        self.moves: list[int] = []
        self._own_moves: list[int] = []  # how many lines were drawn before each of the person's

    def play(self) -> None:
        """Play until the game is over or the person quits."""
        print(f"You are {SEATS[self.seat].title()}, against {printable(self.name)}.\n{_HELP}")
        self._answer()
        while not self.game.over[0]:
            text = _ask("Your move: ")
            word = text.lower()
            match [command for command in _COMMANDS if command.startswith(word)]:
                case _ if not word:
                    pass
                case ["status"]:
                    self._status()
                case ["undo"]:
                    self._undo()
                case ["hint"] | ["hint", "help"]:
                    self._hint()
                case ["help"]:
                    print(_HELP)
                case ["quit"]:
                    return
                case _:
                    self._move(text)

    def record(self) -> Record:
        players = ("You", self.name) if self.seat == 0 else (self.name, "You")
        score = tuple(self.game.score[0].tolist())
        return Record(self.board, players, self.moves, score, people=(self.seat,))

    def _move(self, text: str) -> None:
        try:
            line = parse_move(self.board, text)
        except NotationError as error:
            print(f"Try again, or type help: {printable(str(error))}.")
            return
        if line in self.moves:
            print(f"Try again: {format_move(self.board, line)} is already drawn.")
            return
        self._own_moves.append(len(self.moves))
        self._draw("You draw", line)
        self._answer()

    def _answer(self) -> None:
        """Play the agent's turn, if it has one, and show the board."""
        while not self.game.over[0] and self.game.mover[0] != self.seat:
            self._draw(f"{printable(self.name)} draws", self._choice(self.agent))
        print(f"\n{render_text(self.game)}")

    def _draw(self, who: str, line: int) -> None:
        taken = ("", ", taking a box", ", taking two boxes")[self.game.play(line)[0]]
        self.moves.append(line)
        print(f"{who} {format_move(self.board, line)}{taken}.")

    def _choice(self, agent: Agent) -> int:
        """The same position always gets the same answer, so undo is not a way to draw again."""
        rng = np.random.default_rng([self.seed, *self.game.lines[0]])
        return int(agent.act(self.game.positions(), rng)[0])

    def _status(self) -> None:
        drawn = ", ".join(format_move(self.board, line) for line in self.moves)
        print(f"{render_text(self.game)}\nLines, in the order drawn: {drawn or 'none'}.")

    def _undo(self) -> None:
        if not self._own_moves:
            print("You have no line to take back.")
            return
        kept = self._own_moves.pop()
        print(f"Took back {format_move(self.board, self.moves[kept])}.")
        del self.moves[kept:]
        self.game = self.record().after(kept)
        print(f"\n{render_text(self.game)}")

    def _hint(self) -> None:
        name, agent = self._adviser
        print(f"{name} would draw {format_move(self.board, self._choice(agent))}.")

    @cached_property
    def _adviser(self) -> tuple[str, Agent]:
        name = Ladder.shipped().levels[-1].name
        return name, load_agent(name)


def _ask(prompt: str) -> str:
    """As `input`, for a pipe too: of any encoding, and with lines of any length."""
    print(prompt, end="", flush=True)
    data = rest = sys.stdin.buffer.readline(_MAX_INPUT_LENGTH) if sys.stdin else b""
    if not data:
        raise EOFError
    while len(rest) == _MAX_INPUT_LENGTH and not rest.endswith(b"\n"):
        rest = sys.stdin.buffer.readline(_MAX_INPUT_LENGTH)
    text = decode(data, "replace").strip()
    if not sys.stdin.isatty():
        print(printable(text))  # a terminal has shown it already
    return text
