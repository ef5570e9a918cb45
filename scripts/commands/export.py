"""Write a ladder as a bundle of ONNX models, each checked against torch."""

from pathlib import Path

from doublecross.agents.specs import user_path
from doublecross.arena.ladder.directory import Ladder
from doublecross.arena.ladder.specs import open_ladder
from doublecross.scripts.flags import Parser
from doublecross.scripts.output.progress import stage
from doublecross.scripts.output.tables import print_json
from doublecross.storage import Document


def run(arguments: list[str]) -> None:
    parser = Parser("export", __doc__)
    parser.add_argument("ladder", metavar="LADDER", help="a ladder's directory, or: shipped")
    parser.add_argument("--out", required=True, metavar="DIR", type=user_path, help="the bundle")
    args = parser.parse_args(arguments)
    bundle = build(open_ladder(args.ladder), args.out)
    if args.json:
        print_json(bundle)
    else:
        print(summary(bundle))


def build(ladder: Ladder, out: Path) -> Document:
    from doublecross.export.bundle import write_bundle

    with stage("export") as progress:
        manifest = write_bundle(ladder, out, progress)
    return {"directory": str(out), "id": manifest["id"], "bots": manifest["bots"]}


def summary(bundle: Document) -> str:
    return f"Wrote bundle {bundle['id']}, with {len(bundle['bots'])} bots, to {bundle['directory']}"
