"""Run the benchmarks that docs/results.md names, and write what they print into it.

A block of that page lies between `<!-- run: SCRIPT ARGUMENTS -->` and `<!-- measured: … -->`. One
that has been measured on today's code is passed over, so the command can be stopped and run again.
It needs a git checkout, and the machine to itself.
"""

import argparse
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from joblib import cpu_count

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs/results.md"
PRODUCT = [".", *(f":!{other}" for other in ("*.md", "docs", "tests", "benchmarks", ".ci"))]
BLOCK = re.compile(r"<!-- run: (.+?) -->\n.*?<!-- measured: (.*?) -->", re.S)
HEADLINE = re.compile(r"<!-- headline: (.*?) -->")
SUMMARY = re.compile(r"(?<=<!-- summary -->\n).*?(?=<!-- end -->)", re.S)


def git(*arguments: str) -> str:
    return subprocess.check_output(["git", *arguments, "--", *PRODUCT], cwd=ROOT, text=True).strip()


def processor() -> str:
    """Virtual machines give unlike processors one name, so it has the family and model too."""
    listed = dict(re.findall(r"^(.+?)\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.M))
    name, family, model = (listed.get(key, "?") for key in ("model name", "cpu family", "model"))
    return f"{cpu_count()} cores of {name} (family {family}, model {model})"


def filled(page: str, command: str, printed: str, origin: str) -> str:
    """The page with one block new, and its summary: the headlines, and what was measured."""
    new = f"<!-- run: {command} -->\n\n{printed.strip()}\n\n<!-- measured: {origin} -->"
    page = BLOCK.sub(lambda block: new if block[1] == command else block[0], page)
    commands = defaultdict(list)
    for each, own in BLOCK.findall(page):
        commands[own].append(f"`{each}`")
    usual, *others = sorted(commands, key=lambda own: -len(commands[own]))
    lines = [
        "| | doublecross | Beside | Its figure |",
        "|---|---|---|---|",
        *HEADLINE.findall(page),
    ]
    lines += ["", f"Measured on {usual}." if usual else "Most of this is not yet measured."]
    lines += [f"{', '.join(commands[own])}: {own or 'not yet measured'}." for own in others]
    return SUMMARY.sub(lambda _: "\n" + "\n".join(lines) + "\n\n", page)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", metavar="START", help="only the blocks that start so")
    parser.add_argument("--again", action="store_true", help="pass over none")
    args = parser.parse_args()
    if git("status", "--porcelain"):
        sys.exit("commit your changes first: the page says which commit it measured")
    commit, blocks = git("log", "-1", "--format=%h"), BLOCK.findall(PAGE.read_text("utf-8"))
    if not (blocks := [each for each in blocks if each[0].startswith(tuple(args.only) or "")]):
        sys.exit(f"no block starts with {' or '.join(args.only)}")
    failed = []
    for command, origin in blocks:
        if args.again or not origin.startswith(f"commit {commit},"):
            print(command, file=sys.stderr, flush=True)
            words = [sys.executable, *f"benchmarks/{command}".split()]
            done = subprocess.run(words, cwd=ROOT, stdout=subprocess.PIPE, text=True, check=False)
            if done.returncode:
                failed.append(command)
                continue
            now = f"commit {commit}, with {processor()}"
            PAGE.write_text(filled(PAGE.read_text("utf-8"), command, done.stdout, now), "utf-8")
    if failed:
        sys.exit(f"these failed, and keep their old figures: {', '.join(failed)}")


if __name__ == "__main__":
    main()
