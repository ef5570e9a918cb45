"""Fitting a bundle's ladder to a site's own players, as one call."""

from collections.abc import Iterable

import numpy as np

from doublecross.arena.ladder.directory import Ladder
from doublecross.arena.ladder.specs import SHIPPED
from doublecross.arena.players import report
from doublecross.arena.players.findings import Findings
from doublecross.arena.players.fit import fit_log
from doublecross.arena.players.log import Rated, read_logs
from doublecross.arena.progress import Progress, quietly
from doublecross.env import Board
from doublecross.env.errors import refusing_system_errors
from doublecross.export.bundle_specs import open_bundle
from doublecross.storage import AnyPath, user_path, user_paths


@refusing_system_errors()
def fit_players(
    logs: AnyPath | Iterable[AnyPath],
    bundle: AnyPath = SHIPPED,
    *,
    out: AnyPath | None = None,
    progress: Progress | None = None,
) -> Findings:
    """Rate the people in the logs, and the bundle's bots among them. `out` gets the report."""
    rated, directory = _rated(bundle), None if out is None else user_path(out)
    if directory:
        report.check_destination(directory)
    log = read_logs([str(path) for path in user_paths(logs)], rated)
    fit = fit_log(log, np.array(list(rated.elos.values())), progress or quietly)
    findings = Findings(rated, fit, log.names, log.skipped)
    if directory:
        report.write_report(findings, directory)
    return findings


def _rated(bundle: AnyPath) -> Rated:
    if isinstance(bundle, str) and bundle.lower() == SHIPPED:  # no need to export it
        ladder = Ladder.shipped()
        return Rated(ladder.board, {level.name: level.elo for level in ladder.levels})
    opened = open_bundle(str(user_path(bundle).absolute()))
    return Rated(Board(opened.rows, opened.cols), {bot.name: bot.elo for bot in opened.bots})
