"""Play a round robin, with seats alternated, and rate the players."""

from dataclasses import asdict

from doublecross.arena.tournament import round_robin
from doublecross.env import Board
from doublecross.scripts.flags import Parser
from doublecross.scripts.players import MAX_PLAYERS, load_players
from doublecross.scripts.progress import stage
from doublecross.scripts.tables import elo, print_json, print_table, score


def run(arguments: list[str]) -> None:
    parser = Parser("arena", __doc__)
    parser.add_argument("specs", nargs="+", metavar="SPEC", help="such as hard, juno or a run")
    parser.add_board()
    parser.add_games(1000, 1, "games for each pairing")
    args = parser.parse_intermixed_args(arguments)
    if not 2 <= len(args.specs) <= MAX_PLAYERS:
        parser.error(f"expected from 2 to {MAX_PLAYERS} agents, got {len(args.specs)}")
    board = Board.parse(args.board)

    players = load_players(args.specs)
    with stage("arena") as progress:
        result = round_robin(players, board, args.games, (args.seed, 0), progress).to_json()

    if args.json:
        print_json({"board": asdict(board), "seed": args.seed} | result)
        return
    counts = ("a", "b", "games", "wins", "draws", "losses")
    print_table(
        ["Player", "Opponent", "Games", "Wins", "Draws", "Losses", "Score", "Margin"],
        [
            [*(pair[key] for key in counts), f"{score(pair):.1%}", f"{pair['margin']:+.1f}"]
            for pair in result["pairs"]
        ],
        left={0, 1},
    )
    print(f"\nRatings on {board}, with {result['anchor'] or 'their mean'} at 1500:")
    ranking = sorted(result["ratings"], key=lambda rated: -rated["elo"])
    print_table(["Player", "Elo (95%)"], [[r["name"], elo(r)] for r in ranking], left={0})
