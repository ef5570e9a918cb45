"""One line on what a stage made, from its JSON."""

from doublecross.agents.scripted import SCRIPTED
from doublecross.storage import Document


def print_trained(result: Document) -> None:
    wins = ", ".join(f"{SCRIPTED[name].name} {share:.0%}" for name, share in result["wins"].items())
    print(
        f"Trained {result['out']} for {result['steps']:,} steps in {result['seconds']:.0f} s. "
        f"Wins in {result['games']} games each: {wins}."
    )


def print_exported(bundle: Document) -> None:
    print(f"Wrote bundle {bundle['id']}, with {len(bundle['bots'])} bots, to {bundle['directory']}")
