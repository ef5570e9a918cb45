"""Write a ladder, or any networks, as a bundle of ONNX models, each checked against torch."""

import re
from pathlib import Path

from doublecross import export
from doublecross.agents.specs import expand, resolve
from doublecross.arena.ladder.config import MIN_GAMES, LadderConfig
from doublecross.arena.ladder.directory import LADDER
from doublecross.arena.ladder.shipped import SHIPPED
from doublecross.arena.ladder.specs import is_ladder
from doublecross.core.board_folders import board_folders
from doublecross.env import Board, DoublecrossError
from doublecross.scripts.flags import Parser
from doublecross.scripts.output.progress import say, stage
from doublecross.scripts.output.summaries import print_bots, print_exported
from doublecross.scripts.output.tables import print_json
from doublecross.storage import user_path

_NAMED = re.compile(r"([^=,:/\\]+)=(.+)", re.S)


def run(arguments: list[str]) -> None:
    parser = Parser("export", __doc__)
    parser.add_argument(
        "sources",
        nargs="+",
        metavar="LADDER | [NAME=]SPEC",
        help="a ladder's directory, one with a ladder for each board, or: shipped; "
        "or networks, which are rated first",
    )
    parser.add_argument("--out", required=True, metavar="DIR", type=user_path, help="the bundle")
    parser.add_board("for shipped, 5x5; for networks, their own")
    parser.add_games(MIN_GAMES, f"for networks: games a pair ({LadderConfig.rating_games})")
    args = parser.parse_intermixed_args(arguments)

    ladders = [source for source in args.sources if is_ladder(source) or _has_boards(source)]
    if ladders and len(args.sources) > 1:
        parser.error(f"{ladders[0]} is a ladder: export it alone, or its bots as {ladders[0]}:NAME")
    if ladders and ladders[0].lower() == SHIPPED and args.board:
        ladders[0], args.board = f"{SHIPPED}/{Board.parse(args.board)}", None
    if ladders and (args.board or args.games):
        parser.error(
            f"a ladder is rated already: rate it again with ladder --from {ladders[0]} --board"
        )
    if ladders and not is_ladder(ladders[0]):
        _export_boards(ladders[0], args.out, args.json)
        return
    with stage("export") as progress:
        if ladders:
            bundle = export.export_bundle(ladders[0], args.out, progress=progress)
        else:
            bundle = export.export_networks(
                _players(args.sources),
                args.out,
                board=args.board,
                games=args.games,
                seed=args.seed,
                workers=args.workers,
                progress=progress,
            )
    for source in args.sources:
        if not ladders and is_ladder(inside := f"{source.rstrip('/')}/ladder"):
            say(f"Note: {source} stands for its last checkpoint. Its ladder is {inside}.")
    if not (ladders or args.json):
        print_bots(bundle.bots)
    (print_json if args.json else print_exported)(bundle.to_json())


def _has_boards(source: str) -> bool:
    return bool(board_folders(user_path(source), LADDER.manifest))


def _export_boards(source: str, out: Path, as_json: bool) -> None:
    with stage("export") as progress:
        bundles = export.export_bundles(source, out, progress=progress)
    boards = {bundle.directory.name: bundle.to_json() for bundle in bundles}
    if as_json:
        print_json({"boards": boards})
        return
    for bundle in boards.values():
        print_exported(bundle)


def _players(sources: list[str]) -> dict[str, str]:
    """The networks, as NAME=SPEC or SPEC.

    A word is tried as a spec first: runs look like `seed=1`.
    """
    players = {}
    for source in sources:
        name = spec = source
        try:
            resolve(expand(source)[0])
        except DoublecrossError as error:
            if named := _NAMED.fullmatch(source):
                name, spec = named[1].strip(), named[2]
            elif len(sources) == 1:
                raise DoublecrossError(
                    f"{source} is not a ladder, nor a network: {error}"
                ) from None
        if name in players:
            raise DoublecrossError(f"{name} is given twice")
        players[name] = spec
    return players
