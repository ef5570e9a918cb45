"""`cmd:COMMAND`: a child process that is asked for moves in JSON, one line each way."""

import json
import os
import selectors
import shlex
import shutil
import signal
import weakref
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from subprocess import DEVNULL, PIPE, Popen, TimeoutExpired
from time import monotonic

import numpy as np

from doublecross.agents.outside.outsider import START_SECONDS, NoMoveError, Outsider, checked
from doublecross.core.errors import DoublecrossError, quote
from doublecross.env import Positions, format_position
from doublecross.storage import decode

_MAX_ANSWER_BYTES = 1 << 16
_LEAVING_SECONDS = 0.5
# Its input closes when we end, even by SIGKILL, and then it ends the engine's process group.
_WATCHDOG = 'read _; kill -s KILL -- "-$0"'


class OutsideEngine(Outsider):
    games_at_once = 16

    def __init__(self, command: str, seconds: float) -> None:
        super().__init__(f"the engine {quote(command, 200)}", seconds)
        if os.name != "posix":
            raise DoublecrossError("cmd: engines need Linux, macOS or WSL")
        try:
            self._words = [os.path.expanduser(word) for word in shlex.split(command)]  # noqa: PTH111
        except ValueError as error:
            raise DoublecrossError(f"cannot read {self.name}: {error}") from None
        if not self._words:
            raise DoublecrossError("cmd: needs a command, as in 'cmd:python engine.py'")
        if shutil.which(self._words[0]) is None:
            raise DoublecrossError(f"cannot run {self.name}: {self._words[0]} is not a program")
        self.start_seconds = START_SECONDS
        self._child: _Child | None = None

    def __getstate__(self) -> dict[str, object]:
        """A copy in another process starts its own engine."""
        return vars(self) | {"_child": None}

    def attempt(self, positions: Positions, rng: np.random.Generator) -> list[int | NoMoveError]:
        seeds = rng.integers(2**31, size=len(positions)).tolist()
        board = {"rows": positions.rows, "cols": positions.cols}
        answers: list[int | NoMoveError] = []
        for lines, lead, seed in zip(positions.lines, positions.lead.tolist(), seeds, strict=True):
            request = board | {"lines": format_position(lines), "lead": lead, "seed": seed}
            try:
                if self._child is None:
                    self._start(board | {"lines": "0" * len(lines), "lead": 0, "seed": 0})
                answers.append(checked(self._ask(request, self.seconds, self.stalled()), lines))
            except NoMoveError as failure:
                answers.append(failure)
                self._end(0)  # a late answer must not be taken for the next game's
        return answers

    def close(self) -> None:
        self._end(_LEAVING_SECONDS)

    def _end(self, patience: float) -> None:
        if self._child is not None:
            child, self._child = self._child, None
            child.end(patience)

    def _start(self, greeting: Mapping[str, object]) -> None:
        """Start the engine and ask it for one move, only to see that it is ready."""
        self._child, seconds = _Child(self._words), self.start_seconds + self.seconds
        self._ask(greeting, seconds, NoMoveError(f"stalled: no first answer in {seconds:g} s"))

    def _ask(self, request: Mapping[str, object], seconds: float, late: NoMoveError) -> int:
        assert self._child is not None
        text = self._child.exchange(json.dumps(request).encode() + b"\n", seconds)
        if text is None:
            raise late
        with suppress(ValueError, RecursionError):
            answer = json.loads(text)
            if isinstance(answer, dict) and type(answer.get("line")) is int:
                return int(answer["line"])
        raise NoMoveError(f"printed nonsense: {quote(decode(text, 'replace'))}")


class _Child:
    """One run of an engine, in a process group of its own."""

    def __init__(self, words: list[str]) -> None:
        try:
            engine = Popen(words, 0, stdin=PIPE, stdout=PIPE, stderr=PIPE, start_new_session=True)
        except OSError as error:
            raise DoublecrossError(f"cannot run the engine {words[0]}: {error.strerror}") from None
        assert engine.stdin and engine.stdout and engine.stderr
        self._engine, self._in, self._out = engine, engine.stdin, engine.stdout
        self._last_words = b""
        os.set_blocking(self._in.fileno(), False)

        held = ExitStack()
        self._release = weakref.finalize(self, held.close)
        held.enter_context(engine)
        watchdog = ["/bin/sh", "-c", _WATCHDOG, str(engine.pid)]
        held.enter_context(
            Popen(watchdog, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL, start_new_session=True)
        )
        held.callback(_kill_group, engine.pid)
        self._pipes = held.enter_context(selectors.DefaultSelector())
        for pipe in (engine.stdout, engine.stderr):
            self._pipes.register(pipe, selectors.EVENT_READ)

    def exchange(self, request: bytes, seconds: float) -> bytes | None:
        """Send a line, and return what is printed until a line is complete. None if it is late."""
        deadline, answer = monotonic() + seconds, b""
        # It has exited, and its last output explains why better than this error.
        with suppress(BrokenPipeError):
            self._in.write(request)
        while b"\n" not in answer and len(answer) < _MAX_ANSWER_BYTES:
            left = deadline - monotonic()
            if left <= 0:
                return None
            for key, _ in self._pipes.select(left):
                data = os.read(key.fd, _MAX_ANSWER_BYTES)
                if key.fileobj is not self._out:
                    self._last_words = (self._last_words + data)[-1000:]
                elif data:
                    answer = (answer + data).lstrip()
                if not data:
                    self._pipes.unregister(key.fileobj)
            if self._out not in self._pipes.get_map():
                raise self._crash()
        return answer.strip()

    def end(self, patience: float) -> None:
        """Close its input, give it `patience` seconds to leave, and kill all that remains."""
        try:
            self._in.close()
            with suppress(TimeoutExpired):
                self._engine.wait(patience)
        finally:
            self._release()

    def _crash(self) -> NoMoveError:
        try:
            status = self._engine.wait(_LEAVING_SECONDS)
        except TimeoutExpired:
            return NoMoveError("closed its output")
        for key, _ in self._pipes.select(0):
            self._last_words += os.read(key.fd, _MAX_ANSWER_BYTES)
        how = f"with status {status}" if status >= 0 else f"by signal {-status}"
        words = decode(self._last_words, "replace").strip().splitlines()
        return NoMoveError(f"crashed {how}" + (f": {quote(words[-1], 200)}" if words else ""))


def _kill_group(leader: int) -> None:
    # On macOS it is a PermissionError if the process has died.
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)
