"""Write the play page as a static site that runs a bundle's bots in the browser. Needs npm."""

from doublecross.arena.ladder.shipped import SHIPPED
from doublecross.scripts.flags import Parser
from doublecross.scripts.output.progress import stage
from doublecross.scripts.output.tables import print_json, show
from doublecross.storage import user_path
from doublecross.web.site.writer import export_site


def run(arguments: list[str]) -> None:
    parser = Parser("site", __doc__)
    parser.add_argument(
        "bundle",
        nargs="?",
        default=SHIPPED,
        metavar="BUNDLE",
        help="a bundle, or a directory with one for each board (the shipped bots)",
    )
    parser.add_argument("--out", required=True, metavar="DIR", type=user_path, help="the site")
    args = parser.parse_args(arguments)
    with stage("site") as progress:
        site = export_site(args.bundle, args.out, progress)
    if args.json:
        print_json(site.to_json())
    else:
        show(f"Wrote a site of {site.bytes / 1e6:.0f} MB, with bundle {site.bundle}, to {args.out}")
