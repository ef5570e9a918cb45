"""Write a ladder as a bundle of ONNX models, each checked against torch."""

from doublecross import export
from doublecross.scripts.flags import Parser
from doublecross.scripts.output.progress import stage
from doublecross.scripts.output.summaries import print_exported
from doublecross.scripts.output.tables import print_json
from doublecross.storage import user_path


def run(arguments: list[str]) -> None:
    parser = Parser("export", __doc__)
    parser.add_argument("ladder", metavar="LADDER", help="a ladder's directory, or: shipped")
    parser.add_argument("--out", required=True, metavar="DIR", type=user_path, help="the bundle")
    args = parser.parse_args(arguments)
    with stage("export") as progress:
        bundle = export.export_bundle(args.ladder, args.out, progress=progress)
    (print_json if args.json else print_exported)(bundle.to_json())
