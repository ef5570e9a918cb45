"""Write the play page as a static site that runs a bundle's bots in the browser. Needs npm."""

from doublecross.agents.specs import user_path
from doublecross.arena.ladder.specs import SHIPPED
from doublecross.export.bundle_specs import open_bundle
from doublecross.export.site import SITE, write_site
from doublecross.scripts.flags import Parser
from doublecross.scripts.output.progress import stage
from doublecross.scripts.output.tables import print_json


def run(arguments: list[str]) -> None:
    parser = Parser("site", __doc__)
    parser.add_argument(
        "bundle", nargs="?", default=SHIPPED, metavar="BUNDLE", help="a bundle (the shipped bots)"
    )
    parser.add_argument("--out", required=True, metavar="DIR", type=user_path, help="the site")
    args = parser.parse_args(arguments)
    SITE.check_destination(args.out)
    with stage("site") as progress:
        bundle = open_bundle(args.bundle, progress)
        size = sum(map(len, write_site(bundle, args.out, progress).values()))
    if args.json:
        print_json({"directory": str(args.out), "bundle": bundle.id, "bytes": size})
    else:
        print(f"Wrote a site of {size / 1e6:.0f} MB, with bundle {bundle.id}, to {args.out}")
