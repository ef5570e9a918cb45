"""Fitting a bundle's ladder to a site's own players, as one call."""

import codecs
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from doublecross.arena.ladder.directory import Ladder
from doublecross.arena.ladder.shipped import (
    SHIPPED,
    board_named,
    place_on,
    shipped_boards,
    shipped_manifest,
)
from doublecross.arena.ladder.specs import open_ladder
from doublecross.arena.players import report
from doublecross.arena.players.findings import Findings
from doublecross.arena.players.fit import fit_games
from doublecross.arena.players.logs.reader import Rated, read_logs
from doublecross.core.board_folders import board_folders
from doublecross.core.errors import quote, refusing_system_errors
from doublecross.core.manifest import MANIFEST, Manifest
from doublecross.core.progress import Progress, quietly
from doublecross.core.store_names import safe_name, scheme_of
from doublecross.env import DoublecrossError
from doublecross.storage import AnyPath, user_path, user_paths


@refusing_system_errors()
def fit_players(
    logs: AnyPath | Iterable[AnyPath],
    bundle: AnyPath = SHIPPED,
    *,
    out: AnyPath | None = None,
    progress: Progress | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    skip_bad_rows: bool = False,
) -> Findings:
    """Rate the people in the logs, and the bundle's bots among them. `out` gets the report.

    Args:
        columns: The logs' own names for columns, such as `{"player": "uid"}`.
        encoding: For logs that are not UTF-8 or UTF-16, such as `cp1252`.
        skip_bad_rows: Fit even if so many rows cannot be used that the result may be biased.
    """
    rated, directory = _rated(bundle), None if out is None else user_path(out)
    given = list(logs) if isinstance(logs, Iterable) and not isinstance(logs, str) else [logs]
    names = [_name(each) for each in given]
    if directory:
        report.check_destination(directory, user_paths(names))
    log = read_logs(names, rated, columns or {}, _codec(encoding), skip_bad_rows)
    fit = fit_games(log.games, np.array(list(rated.elos.values())), progress or quietly)
    findings = Findings(rated, fit, log.names, log.skipped)
    if directory:
        report.write_report(findings, directory)
    return findings


def _name(log: Any) -> str:
    name = safe_name(log) if isinstance(log, str) else log
    return name if isinstance(name, str) and scheme_of(name) else str(user_path(name))


def _rated(bundle: AnyPath) -> Rated:
    if board := board_named(bundle):
        manifest, place = shipped_manifest(board), place_on(SHIPPED, board)
        elos = {level.name: level.elo for level in Ladder.shipped(board).levels}
        served = [*map(shipped_manifest, shipped_boards())]
    else:
        path = user_path(bundle).absolute()
        manifest, place = Manifest.load(path), path.name
        board, elos = manifest.board, {bot.name: bot.elo for bot in manifest.bots}
        folders = board_folders(path.parent, MANIFEST)
        served = [*map(Manifest.load, folders if path in folders else [])]
    siblings = {each.board: each.id for each in served if each and each.board != board}
    bundle_id = manifest.id if manifest else None

    def is_named(name: str) -> bool:
        found = _elos_at(name)
        return name.lower() == bundle_id or (found == elos if found else Path(name).name == place)

    beside = place if board_named(bundle) else str(user_path(bundle).parent / "ladder")
    places = (each for each in (beside, place_on(SHIPPED, board)) if _elos_at(each) == elos)
    return Rated(board, elos, is_named, next(places, None), siblings)


def _elos_at(place: str) -> dict[str, float] | None:
    """Of the ladder or the bundle that a spec such as `PLACE:juno` names, if it is here."""
    with suppress(OSError, ValueError):
        if (user_path(place) / MANIFEST).is_file():
            return {bot.name: bot.elo for bot in Manifest.load(user_path(place)).bots}
        return {level.name: level.elo for level in open_ladder(place).levels}
    return None


def _codec(encoding: str | None) -> str | None:
    """UTF-8 is the default, which also drops a BOM."""
    if encoding is None:
        return None
    try:
        "a".encode(encoding)
    except (LookupError, TypeError, ValueError):
        raise DoublecrossError(
            f"expected an encoding such as cp1252, got {quote(encoding)}"
        ) from None
    return None if codecs.lookup(encoding).name == "utf-8" else encoding
