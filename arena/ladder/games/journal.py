"""The games of an unfinished ladder, kept so that the same command need not play them again."""

import json
from base64 import b64decode, b64encode
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path

import numpy as np

from doublecross.arena.matches.blocks import Block
from doublecross.env import FailedError
from doublecross.storage import digest, naming


class Journal:
    """One line of JSON for each block of games. Only the release that wrote a line uses it."""

    def __init__(self, path: Path) -> None:
        self.path, self._release, self._blocks = path, version("doublecross"), dict[str, Block]()
        for line in path.read_bytes().splitlines() if path.is_file() else ():
            with suppress(TypeError, ValueError):  # a kill may have cut the line short
                key, moves, score = json.loads(line)
                lines = np.frombuffer(b64decode(moves), np.uint8).reshape(len(score), -1)
                self._blocks[key] = Block(lines, np.array(score, np.int64), {})

    def find(self, key: object) -> Block | None:
        """`key` is a JSON value that holds all that decides the block's games."""
        return self._blocks.get(digest([self._release, key]))

    def add(self, key: object, block: Block) -> None:
        if self.find(key) or block.forfeits:
            return
        moves = b64encode(block.moves.tobytes()).decode()
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with naming(self.path), self.path.open("a", encoding="ascii") as file:
            file.write(
                "\n" + json.dumps([digest([self._release, key]), moves, block.score.tolist()])
            )


@contextmanager
def journal_in(directory: Path) -> Iterator[Journal]:
    """Keep a journal while the job runs. Delete it once there is a result, even a failed test."""
    journal, failure = Journal(directory / ".unfinished-games"), None
    is_new = not directory.exists() or [*directory.iterdir()] == [journal.path]
    try:
        yield journal
    except FailedError as error:
        failure = error
    journal.path.unlink(missing_ok=True)
    if failure:
        if is_new:
            with suppress(OSError):  # the ladders of other boards are in it
                directory.rmdir()
        raise failure
