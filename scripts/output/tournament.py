"""A tournament's results, for people."""

from doublecross.arena.games.habits import HABITS
from doublecross.arena.matches.tables import COUNTS, ranking
from doublecross.arena.stats.sprt import BETTER, NOT_BETTER
from doublecross.core.rules import SEATS
from doublecross.scripts.output.tables import elo, print_table, show
from doublecross.storage import Document


def print_tournament(result: Document) -> None:
    pairs, players = result["pairs"], ["Player", "Opponent"]
    print("On {rows}x{cols}.".format(**result["board"]))
    rows = [[*(pair[key] for key in ("a", "b", *COUNTS)), _score(pair)] for pair in pairs]
    print_table([*players, *map(str.title, COUNTS), "Score %"], rows, left={0, 1})
    rows = [
        [
            *(pair["a"], pair["b"]),
            *(_score(pair["seats"][seat]) if seat in pair["seats"] else "" for seat in SEATS),
            "{:+.1f} ({:+.1f} to {:+.1f})".format(pair["margin"], *pair["intervals"]["margin"]),
        ]
        for pair in pairs
    ]
    print()
    print_table([*players, "As Blue", "As Red", "Margin"], rows, left={0, 1})
    print()
    show(f"Ratings, with {result['anchor'] or 'their mean'} at 1500. All intervals are 95%.")
    print_table(["Player", "Elo"], [[rated["name"], elo(rated)] for rated in ranking(result)], {0})
    print(f"Moving first is worth {elo(result['first_move'])}.")
    if habits := result.get("habits"):
        print("\nThe share of its games in which each does this, and their mean gap in boxes.")
        rows = [
            [name, *(f"{own[h]:.1%}" for h in HABITS), f"{own['gap']:.1f}"]
            for name, own in habits.items()
        ]
        print_table(["Player", *(h.title.capitalize() for h in HABITS.values()), "Gap"], rows, {0})
    if test := result.get("sprt"):
        [pair], (low, high) = result["pairs"], test["bounds"]
        verdict = {
            BETTER: "{a} is better than {b}",
            NOT_BETTER: "{a} is not better than {b}",
        }.get(test["verdict"], "undecided between {a} and {b}")
        print()
        show(
            f"SPRT of {test['elo0']:g} against {test['elo1']:g} Elo: {verdict.format(**pair)}, "
            f"after {pair['games']:,} games. LLR {test['llr']:+.2f} ({low:+.2f} to {high:+.2f})."
        )


def _score(figures: Document) -> str:
    low, high = figures["intervals"]["score"]
    return f"{100 * figures['score']:.1f} ({100 * low:.1f}-{100 * high:.1f})"
