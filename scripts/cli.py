"""The entry point: it picks a command, and turns errors into one line and an exit status."""

import _thread
import os
import sys
import threading
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version

from doublecross.core.errors import DoublecrossError, FailedError, describe, printable, quote
from doublecross.core.store_names import without_passwords
from doublecross.scripts.process import set_up_process
from doublecross.scripts.statuses import BROKEN_PIPE, ERROR, INTERRUPTED, NO

# Each is a module of `commands`, imported only when it is run.
COMMANDS = {
    "pipeline": "train, calibrate and export, in one go",
    "train": "train a bot by self-play PPO",
    "summarize": "say which of a sweep's recipes is better, allowing for the luck of seeds",
    "arena": "play agents against each other, and rate them",
    "replay": "list and show saved games",
    "analyze": "give the exact value of every move, or find the move that lost a game",
    "exam": "measure how often agents keep a won position",
    "probe": "train attackers against a bot, and show the openings that beat it",
    "ladder": "pick and rate levels from training runs; revise or check a ladder",
    "compare": "say whether a new ladder or bundle may take an old one's place",
    "export": "write a ladder, or any networks, as an ONNX bundle for game servers",
    "verify": "check a bundle's files, and that this machine plays it right",
    "serve": "serve a bundle's bots over HTTP, with a page to play them on",
    "site": "write the play page as a static site that runs the bots in the browser",
    "games": "write a server's finished games as game records",
    "players": "rate a site's players from its results, and the bots among them",
    "play": "play a game in the terminal",
}


def main(argv: Sequence[str] | None = None) -> int:
    usual_hook, sys.unraisablehook = sys.unraisablehook, _repeat_lost_interrupt
    try:
        status = _dispatch(*map(without_passwords, sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
    except BrokenPipeError:
        _drop_unwritten_output()
        return BROKEN_PIPE
    except (DoublecrossError, OSError) as error:
        _drop_unwritten_output()
        print("doublecross:", printable(describe(error).replace("\n", " ")), file=sys.stderr)
        return NO if isinstance(error, FailedError) else getattr(error, "status", ERROR)
    except MemoryError:
        print("doublecross: this needs more memory than the machine has free", file=sys.stderr)
        return ERROR
    except KeyboardInterrupt:
        print("doublecross: interrupted", file=sys.stderr)
        return INTERRUPTED
    finally:
        sys.unraisablehook = usual_hook
    return status


def _dispatch(name: str = "--help", *arguments: str) -> int:
    if name in ("-h", "--help", "help"):
        listing = "".join(f"\n  {command:<11}{job}" for command, job in COMMANDS.items())
        print(f"usage: doublecross COMMAND [--help] ...\n{listing}")
    elif name == "--version":
        print(f"doublecross {version('doublecross')}")
    elif name.lower() in COMMANDS:
        set_up_process()
        command = import_module(f"doublecross.scripts.commands.{name.lower()}")
        return command.run(list(arguments)) or 0
    else:
        raise DoublecrossError(f"unknown command {quote(name)}: expected {', '.join(COMMANDS)}")
    return 0


def _drop_unwritten_output() -> None:
    """If stdout cannot be written, Python would try again as it exits, and print a traceback."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _repeat_lost_interrupt(lost: "sys.UnraisableHookArgs") -> None:
    """While numba compiles, Ctrl-C can land in a callback from C, which cannot pass it on."""
    if issubclass(lost.exc_type, KeyboardInterrupt):
        threading.Timer(0.05, _thread.interrupt_main).start()
    else:
        sys.__unraisablehook__(lost)
