"""Play a game against an agent in the terminal. At the prompt, `help` lists the commands."""

import secrets
import sys
from contextlib import redirect_stdout

from doublecross.agents.players import introduce, load_player, own_board
from doublecross.agents.protocols import HasName, closing
from doublecross.core.checks import MAX_SEED
from doublecross.core.rules import SEATS
from doublecross.env import Board
from doublecross.scripts.flags import Parser, integer
from doublecross.scripts.output.tables import print_json
from doublecross.scripts.statuses import INTERRUPTED
from doublecross.scripts.terminal_game import TerminalGame


def run(arguments: list[str]) -> int:
    parser = Parser("play", __doc__)
    parser.add_argument("spec", nargs="?", default="juno", metavar="SPEC", help="an agent (juno)")
    parser.add_argument(
        "--seat", type=str.lower, choices=SEATS, default="blue", help="yours; Blue starts (blue)"
    )
    parser.add_board("the agent's own")
    parser.add_argument("--seed", type=integer(0, MAX_SEED), help="decides the agent's moves (any)")
    args = parser.parse_intermixed_args(arguments)

    board = Board.parse(args.board) if args.board else None
    seed = secrets.randbelow(MAX_SEED) if args.seed is None else args.seed
    status = 0
    # With --json, stdout holds the game's record alone.
    with redirect_stdout(sys.stderr if args.json else sys.stdout):
        player = load_player(args.spec)
        [(spec, agent)] = introduce({args.spec: player.on(board) if board else player}).items()
        name = (
            agent.name if isinstance(agent, HasName) else spec.title() if spec.isalnum() else spec
        )
        board = board or own_board({spec: agent})
        game = TerminalGame(board, name, agent, SEATS.index(args.seat), seed)
        try:
            with closing([agent]):
                game.play()
        except EOFError:
            print()
        except KeyboardInterrupt:
            print()
            status = INTERRUPTED
    if args.json:
        print_json(game.record().to_json())
    return status
