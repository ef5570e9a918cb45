"""The command that writes the benchmarks' figures into the manual."""

import runpy
from pathlib import Path
from types import SimpleNamespace

ROOT = Path(__file__).parents[1]
results = SimpleNamespace(**runpy.run_path(ROOT / "benchmarks/results.py"))
PAGE = """<!-- summary -->
<!-- end -->
<!-- run: a.py one -->
old
<!-- measured: then -->
Prose.
<!-- run: a.py one two -->
kept
<!-- headline: | Speed | 2 | a peer | 1 | -->
<!-- measured: then -->
<!-- run: b.py -->
<!-- measured: then -->
"""


def test_one_block_is_replaced_and_the_top_says_which_are_from_elsewhere():
    page = results.filled(PAGE, "a.py one", "| new \\1 |\n", "now")
    assert "old" not in page
    assert "one -->\n\n| new \\1 |\n\n<!-- measured: now -->\nProse." in page
    assert page.endswith(PAGE[PAGE.index("Prose.") :])
    assert "| Speed | 2 | a peer | 1 |\n\nMeasured on then.\n`a.py one`: now.\n" in page


def test_every_block_of_the_page_names_a_benchmark():
    page = results.PAGE.read_text(encoding="utf-8")
    scripts = [command.split()[0] for command, _ in results.BLOCK.findall(page)]
    assert len(scripts) == page.count("<!-- run:") > 0
    assert all((ROOT / "benchmarks" / script).is_file() for script in scripts)
