"""Check a bundle as a game server would: its manifest, its hashes and its golden positions."""

from dataclasses import asdict

from doublecross.core.errors import printable
from doublecross.core.manifest import name_misses
from doublecross.export.bundle_specs import open_bundle
from doublecross.scripts.flags import Parser
from doublecross.scripts.output.progress import stage
from doublecross.scripts.output.tables import elo, print_json, print_table


def run(arguments: list[str]) -> None:
    parser = Parser("verify", __doc__)
    parser.add_argument("bundle", metavar="BUNDLE", help="a bundle's directory")
    args = parser.parse_args(arguments)
    with stage("export") as progress:
        bundle = open_bundle(args.bundle, progress)
    name_misses(bundle.bots)
    bots = [asdict(bot) for bot in bundle.bots]
    if args.json:
        board = {"rows": bundle.rows, "cols": bundle.cols}
        print_json({"id": bundle.id, "board": board, "bots": bots})
        return
    rows = (
        [bot["level"], printable(bot["name"]), elo(bot), printable(bot["file"])] for bot in bots
    )
    print_table(["Level", "Name", "Elo", "File"], rows, left={1, 3})
    print(
        f"\nBundle {bundle.id}, for {bundle.board}, is whole and plays its golden positions right"
    )
