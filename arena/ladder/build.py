"""Building a ladder from training runs, as one call."""

import logging
from collections.abc import Iterable

from doublecross.arena.ladder.calibration import Calibration
from doublecross.arena.ladder.config import LadderConfig
from doublecross.arena.ladder.directory import Ladder
from doublecross.arena.ladder.guests import Guests
from doublecross.arena.ladder.rating import Draft
from doublecross.arena.ladder.report.page import REPORT, render_report
from doublecross.arena.ladder.verdicts import own_up
from doublecross.arena.matches.workers import Workers
from doublecross.core.checks import MAX_SEED, whole_number
from doublecross.core.errors import DoublecrossError, quote, refusing_system_errors
from doublecross.core.progress import Progress, quietly
from doublecross.storage import AnyPath, user_path, user_paths, write_atomically

_log = logging.getLogger(__name__)


@refusing_system_errors()
def build_ladder(
    runs: AnyPath | Iterable[AnyPath],
    out: AnyPath,
    *,
    config: LadderConfig | None = None,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Ladder:
    """Choose levels among the runs' checkpoints, rate them, and write them to `out`.

    Raises:
        FailedError: If the levels do not rise, or if the config is strict and one misses its
            target. Nothing is written.
    """
    config, seed = checked_config(config), whole_number("seed", seed, 0, MAX_SEED)
    if not (paths := user_paths(runs)):
        raise DoublecrossError("a ladder needs at least one training run")
    with Workers(workers) as pool:
        calibration = Calibration(config, seed, pool, progress or quietly, Guests.invite(config))
        draft = calibration.build(paths, user_path(out))
    return publish(draft, config.strict)


def checked_config(config: LadderConfig | None) -> LadderConfig:
    if config is not None and not isinstance(config, LadderConfig):
        raise DoublecrossError(f"expected a LadderConfig, got {quote(config)}")
    return config or LadderConfig()


def publish(draft: Draft, strict: bool) -> Ladder:
    """Log what a ladder misses, and write it with its report."""
    ladder = draft.ladder
    own_up(ladder, strict, ", so nothing was written")
    report = render_report(ladder)
    ladder.save(draft.files)
    for name, data in report.items():
        write_atomically(ladder.directory / name, data)
    _log.info(
        "Wrote the ladder to %s; its report is %s", ladder.directory, ladder.directory / REPORT
    )
    return ladder
