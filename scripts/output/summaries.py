"""What a stage made, in brief, from its JSON."""

from typing import TYPE_CHECKING

from doublecross.agents.scripted import SCRIPTED
from doublecross.arena.games.habits import HABITS
from doublecross.scripts.output.tables import elo, print_table, show
from doublecross.storage import AnyPath, Document

if TYPE_CHECKING:
    from doublecross.training.sweeps.results import Summary


def print_trained(result: Document) -> None:
    names = {spec: bot.name for spec, bot in SCRIPTED.items()}
    wins = ", ".join(f"{names.get(spec, spec)} {won:.0%}" for spec, won in result["wins"].items())
    show(
        f"Trained {result['out']} for {result['steps']:,} steps in {result['seconds']:.0f} s. "
        f"Wins in {result['games']} games each: {wins}."
    )
    if imitation := result.get("imitation"):
        _print_imitation(imitation)


def _print_imitation(found: Document) -> None:
    loss = (
        f" Its loss on the games that were held out is {found['loss']:.2f}."
        if "loss" in found
        else ""
    )
    show(f"It imitates {found['source']}, at temperature {found['temperature']:g}.{loss}")
    titles = [f"Score against {each['opponent']}" for each in found["scores"]]
    titles += [HABITS[each["habit"]].title.capitalize() for each in found["habits"]]
    figures = list(zip(titles, [*found["scores"], *found["habits"]], strict=True))
    if "agreement" in found:
        figures.append(("Draws the source's line", found["agreement"]))
    rows = [[title, f"{each['source']:.0%}", f"{each['bot']:.0%}"] for title, each in figures]
    print_table(["", "Source", "Imitation"], rows, left={0})
    if reason := found.get("poor"):
        show(
            f"This is a poor copy: {reason}. A longer run may help, unless the source prefers "
            "certain places on the board, which the network cannot see."
        )


def print_sweep(summary: "Summary", page: AnyPath | None) -> None:
    print(f"Scores in percent, from {summary.games:,} new games a run against each opponent.\n")
    header, rows = summary.table()
    print_table(header, rows, left={0, len(header) - 1})
    print()
    for warning in summary.warnings:
        show(f"Warning: {warning}.")
    if page:
        show(f"The learning curves are in {page}")


def print_bots(bots: list[Document]) -> None:
    rows = ([bot["level"], bot["name"], elo(bot), f"{bot['temperature']:g}"] for bot in bots)
    print_table(["Level", "Name", "Elo (Hard is 1500)", "Temperature"], rows, left={1})
    print()


def print_exported(bundle: Document) -> None:
    show(f"Wrote bundle {bundle['id']}, with {len(bundle['bots'])} bots, to {bundle['directory']}")
