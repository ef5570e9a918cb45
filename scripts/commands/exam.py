"""Measure how often agents keep a won position, and which skills they have."""

from argparse import Namespace
from dataclasses import asdict

from doublecross.agents.scripted import SCRIPTED
from doublecross.agents.specs import expand, user_path
from doublecross.arena.exam.generation import MAX_COUNT, generate_exam
from doublecross.arena.exam.marks import Mark, take_exam
from doublecross.arena.exam.questions import BANDS, SKILLS, title
from doublecross.arena.exam.sets import SHIPPED, load_exam, save_exam
from doublecross.env import Board, DoublecrossError
from doublecross.scripts.flags import Parser, integer
from doublecross.scripts.output.progress import say, stage
from doublecross.scripts.output.tables import print_json, print_table
from doublecross.scripts.players import MAX_PLAYERS, load_players
from doublecross.storage import Document

_BASELINE = "a random move"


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
    args.specs = [each for spec in args.specs for each in expand(spec)]
    if args.generate is not None:
        if args.specs or args.positions is not None:
            parser.error("--generate takes no agents and no --positions")
        _generate(args)
    elif args.board is not None or args.count is not None:
        parser.error("--board and --count go with --generate; give its file as --positions")
    elif not 1 <= len(args.specs) <= MAX_PLAYERS:
        parser.error(f"expected from 1 to {MAX_PLAYERS} agents, got {len(args.specs)}")
    else:
        _examine(args)


def _generate(args: Namespace) -> None:
    board, path = Board.parse(args.board or "5x5"), user_path(args.generate)
    if path.exists():
        raise DoublecrossError(f"{path} exists: choose a new name for the exam set")
    path.parent.mkdir(parents=True, exist_ok=True)
    with stage("exam") as progress:
        questions = generate_exam(board, args.count or 400, args.seed, progress=progress)
    if not questions:
        raise DoublecrossError(f"no position on the {board} board makes a question")
    save_exam(path, questions)
    counts = {t: mark.positions for t, mark in take_exam(SCRIPTED["random"], questions).items()}
    if args.json:
        print_json({"out": str(path), "positions": len(questions), "topics": counts})
        return
    print(f"Wrote {len(questions):,} positions to {path}.")
    print_table(["Tests", "Positions"], [[title(t), n] for t, n in counts.items()], left={0})


def _examine(args: Namespace) -> None:
    path = SHIPPED if args.positions is None else user_path(args.positions)
    questions = load_exam(path)
    idle = sum(not question.answers for question in questions)
    if idle == len(questions):
        raise DoublecrossError(f"no position in {path} is critical or tests a skill")
    players = load_players(args.specs)
    if idle:
        say(f"Left out {idle:,} of {len(questions):,} positions: not critical, and test no skill")
    baseline, marks = take_exam(SCRIPTED["random"], questions), {}
    with stage("exam") as progress:
        for index, (name, agent) in enumerate(players.items()):

            def report(_: str, done: float, name: str = name, index: int = index) -> None:
                progress(name, (index + done) / len(players))

            marks[name] = take_exam(agent, questions, seed=args.seed, progress=report)

    if args.json:
        results = [{"name": name} | _grouped(own) for name, own in marks.items()]
        print_json({"positions": len(questions), "random": _grouped(baseline), "agents": results})
        return
    print("The chance of a right move, in percent, with 95% intervals.")
    for heading, topics in (("Keeps the win", BANDS), ("Skills", SKILLS)):
        if tested := [topic for topic in topics if topic in baseline]:
            rows = [["positions", *(f"{baseline[topic].positions:,}" for topic in tested)]]
            for name, own in [(_BASELINE, baseline), *marks.items()]:
                rows.append([name, *(_cell(own[topic]) for topic in tested)])
            print()
            print_table([heading, *map(title, tested)], rows, left={0})


def _grouped(marks: dict[str, Mark]) -> Document:
    return {
        key: {topic: asdict(marks[topic]) for topic in topics if topic in marks}
        for key, topics in (("bands", BANDS), ("skills", SKILLS))
    }


def _cell(mark: Mark) -> str:
    low, high = mark.interval
    return f"{100 * mark.score:.1f} ({100 * low:.0f}-{100 * high:.0f})"
