"""Measure how often agents keep a won position, and which skills they have."""

from argparse import Namespace

from doublecross.arena.exam.generation import MAX_COUNT, write_exam
from doublecross.arena.exam.results import examine
from doublecross.arena.exam.sets import SHIPPED
from doublecross.env import Board
from doublecross.scripts.flags import Parser, integer
from doublecross.scripts.output.exam import print_new_exam, print_sitting
from doublecross.scripts.output.progress import stage
from doublecross.scripts.output.tables import print_json
from doublecross.storage import user_path


def run(arguments: list[str]) -> None:
    parser = Parser("exam", __doc__)
    parser.add_argument("specs", nargs="*", metavar="SPEC", help="such as hard, juno or RUN@all")
    parser.add_argument("--positions", metavar="FILE", help="an exam set (the shipped one)")
    parser.add_seed("decides a new set")
    new = parser.add_argument_group("making a new set, in place of examining")
    new.add_argument("--generate", metavar="FILE", help="where to write it")
    new.add_argument("--board", help="rows x columns of boxes (5x5)")
    new.add_argument("--count", type=integer(1, MAX_COUNT), help="positions in each band (400)")
    args = parser.parse_intermixed_args(arguments)
    if args.generate is not None:
        if args.specs or args.positions is not None:
            parser.error("--generate takes no agents and no --positions")
        _generate(args)
    elif args.board is not None or args.count is not None:
        parser.error("--board and --count go with --generate; give its file as --positions")
    else:
        _examine(args)


def _generate(args: Namespace) -> None:
    board, out = Board.parse(args.board or "5x5"), user_path(args.generate)
    with stage("exam") as progress:
        exam = write_exam(out, board, args.count or 400, args.seed, progress)
    print_json(exam.to_json()) if args.json else print_new_exam(exam)


def _examine(args: Namespace) -> None:
    path = SHIPPED if args.positions is None else user_path(args.positions)
    with stage("exam") as progress:
        results = examine(args.specs, path, args.seed, progress)
    print_json(results.to_json()) if args.json else print_sitting(results)
