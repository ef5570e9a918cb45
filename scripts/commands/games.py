"""Write the finished games of a server's store as game records."""

from collections.abc import Iterator

from doublecross.core.errors import DoublecrossError
from doublecross.core.store_names import is_sqlite
from doublecross.scripts.flags import Parser
from doublecross.scripts.output.tables import print_json, show
from doublecross.server.live.store.records import read_records
from doublecross.storage import check_writable, user_path, write_atomically


def run(arguments: list[str]) -> None:
    parser = Parser("games", __doc__)
    parser.add_argument("store", metavar="STORE", help="a SQLite file or a PostgreSQL URL")
    parser.add_argument("--out", required=True, metavar="FILE", type=user_path, help="JSON Lines")
    args = parser.parse_args(arguments)
    if args.out.is_dir() or is_sqlite(args.out):
        raise DoublecrossError(f"--out is a file for the records, and {args.out} is not")
    check_writable(args.out.parent)
    count = 0

    def counted() -> Iterator[bytes]:
        nonlocal count
        for row in read_records(args.store):
            count += 1
            yield row

    args.out.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(args.out, counted())
    if args.json:
        print_json({"games": count, "out": str(args.out)})
    else:
        show(f"Wrote {count:,} {'game' if count == 1 else 'games'} to {args.out}")
