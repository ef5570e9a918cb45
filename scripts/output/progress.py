"""Progress on stderr: a live bar on a terminal, and a plain line now and then in a log."""

import multiprocessing
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from time import monotonic

from rich.console import Console
from rich.progress import BarColumn, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.progress import Progress as Bar

from doublecross.core.errors import printable
from doublecross.core.progress import Progress

_SECONDS_BETWEEN_LINES = 10


def say(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


@contextmanager
def stage(name: str, job: str = "") -> Iterator[Progress]:
    """Show one stage's progress, from its first report until it ends.

    Jobs that run side by side write plain lines, which name the `job`.
    """
    in_worker = multiprocessing.parent_process() is not None
    console = Console(stderr=True)
    live = sys.stderr.isatty() and not console.is_dumb_terminal and not in_worker
    columns = BarColumn(12), TaskProgressColumn(), TimeElapsedColumn()
    doing_column = TextColumn("{task.description}", markup=False)
    bar = Bar(name, *columns, doing_column, console=console, transient=True, redirect_stdout=False)
    task = bar.add_task("", total=1)
    next_line = 0.0

    def report(doing: str, done: float) -> None:
        nonlocal next_line
        if live:
            bar.update(task, description=printable(doing), completed=done)
            bar.start()
        elif monotonic() >= next_line or done >= 1:
            next_line = monotonic() + _SECONDS_BETWEEN_LINES
            say(f"{name} {done:4.0%}  {doing}" + (f"  ({job})" if in_worker and job else ""))

    try:
        yield report
    finally:
        if live:
            bar.stop()


@contextmanager
def stages(job: str) -> Iterator[Callable[[str, str, float], None]]:
    """Show one stage after another. Each report starts with its stage's name."""
    shown: dict[str, Progress] = {}

    def report(name: str, doing: str, done: float) -> None:
        if name not in shown:
            current.close()
            shown[name] = current.enter_context(stage(name, job))
        shown[name](doing, done)

    with ExitStack() as current:
        yield report
