"""One command's ladders: a single one, or one for each of several boards, with a summary."""

import logging
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from doublecross.arena.ladder.directory import LADDER, Ladder
from doublecross.arena.ladder.games.journal import journal_in
from doublecross.arena.ladder.games.table import Context
from doublecross.arena.ladder.making import Plan, make_ladder
from doublecross.arena.ladder.report.page import SUMMARY, render_summary
from doublecross.core.board import Board, as_board
from doublecross.core.board_folders import board_folders
from doublecross.core.progress import Progress
from doublecross.env import FailedError
from doublecross.storage import DirectoryFormat, write_atomically

_log = logging.getLogger(__name__)


def folders(
    kind: DirectoryFormat, out: Path, boards: Iterable[Board | str], is_several: bool
) -> dict[Board, Path]:
    """Where each board's ladder or bundle goes. A place that holds something else is refused."""
    found = {board: out / str(board) if is_several else out for board in map(as_board, boards)}
    if is_several:
        kind.check_parent(out, SUMMARY)
    for folder in found.values():
        kind.check_destination(folder)
    return found


def make_each(
    context: Context, out: Path, folders: Mapping[Board, Path], plan: Callable[[Board], Plan]
) -> list[Ladder]:
    """A board whose ladder fails does not hold up the others."""
    ladders, failures = [], []
    with journal_in(out) as journal:
        for board, folder in folders.items():
            on = "" if folder == out else f"on {board}, "
            own = replace(context, journal=journal, progress=partial(_tell, context.progress, on))
            try:
                ladders.append(make_ladder(own, plan(board), board, folder))
            except FailedError as error:
                failures.append(f"{on}{error}")
        if ladders and out not in folders.values():
            everyone = map(Ladder.load, board_folders(out, LADDER.manifest))
            write_atomically(out / SUMMARY, render_summary([*everyone]))
            _log.info("The summary of all the boards is %s", out / SUMMARY)
        if failures:
            raise FailedError("; ".join(failures))
    return ladders


def _tell(progress: Progress, on: str, doing: str, done: float) -> None:
    progress(on + doing, done)
