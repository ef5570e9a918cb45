"""Train attackers against a bot, and show the openings that the best of them wins with."""

from datetime import datetime

from doublecross import training
from doublecross.env import Board, Games, parse_move, render_text
from doublecross.scripts import signals
from doublecross.scripts.flags import Parser, integer
from doublecross.scripts.output.progress import stage
from doublecross.scripts.output.tables import print_json, print_table, show
from doublecross.storage import Document
from doublecross.training.probe import GAMES, MINUTES, MOST_GAMES, PAGE


def run(arguments: list[str]) -> None:
    parser = Parser("probe", __doc__)
    parser.add_argument("bot", metavar="BOT", help="any agent spec")
    parser.add_argument(
        "--minutes", type=float, default=MINUTES, help=f"to train all the attackers ({MINUTES:g})"
    )
    parser.add_argument("--out", metavar="DIR", help="the same again resumes (runs/probe-<time>)")
    parser.add_argument(
        "--games", type=integer(2, MOST_GAMES), default=GAMES, help=f"for the best ({GAMES:,})"
    )
    parser.add_argument("--page", metavar="URL", default=PAGE, help=f"for the links ({PAGE})")
    parser.add_board("the bot's own")
    parser.add_seed("decides the attackers")
    args = parser.parse_intermixed_args(arguments)
    out = f"runs/probe-{datetime.now():%Y-%m-%d_%H-%M-%S}" if args.out is None else args.out
    probe_bot = training.probe_bot  # Ctrl-C need not wait for torch to be imported
    with signals.listening(), signals.patience(True), stage("probe") as progress:
        try:
            found = probe_bot(
                args.bot,
                out,
                minutes=args.minutes,
                games=args.games,
                board=args.board,
                seed=args.seed,
                progress=progress,
                should_stop=signals.stop_requested,
            )
        except training.StoppedError:
            raise signals.stopped(f"saved {out}; the same --out resumes it") from None
    (print_json if args.json else _print)(found.to_json(args.page))


def _print(found: Document) -> None:
    show(f"Attackers started from {found['start']}, and trained against {found['bot']}.")
    print("Under each count of lines is the commonest position's share of one seat's games.\n")
    rows = [[each["attacker"], *_figures(each)] for each in found["trials"]]
    rows.append(["The best of them, on new games", *_figures(found)])
    lengths = (f"{length} lines" for length in found["repeats"])
    print_table(["Attacker", "Games", "Its score (95%)", *lengths], rows, left={0})
    print()
    show(f"The best is {found['attacker']}")
    if not found["openings"]:
        show("It has no opening that comes up often, and that it mostly wins.")
    for opening in found["openings"]:
        _print_opening(Board.parse(found["board"]), opening)


def _figures(each: Document) -> list[str]:
    low, high = each["interval"]
    score = f"{each['score']:.1%} ({low:.1%} to {high:.1%})"
    return [f"{each['games']:,}", score, *(f"{share:.1%}" for share in each["repeats"].values())]


def _print_opening(board: Board, opening: Document) -> None:
    game = Games(board)
    for move in opening["moves"]:
        game.play(parse_move(board, move))
    print(
        f"\nAs {opening['seat'].title()} it reached this position after {len(opening['moves'])} "
        f"lines in {opening['games']:,} games ({opening['share']:.1%}), "
        f"and scored {opening['score']:.0%} in them."
    )
    print(" ".join(opening["moves"]), render_text(game), sep="\n")
    show(opening["link"])
