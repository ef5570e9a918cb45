"""What the HTML reports share. Each is one page that needs no other file."""

import io
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import matplotlib
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from doublecross.core.errors import DoublecrossError, printable
from doublecross.storage import check_writable, write_atomically

BLUE, RED, GREY = "#1f5fa8", "#c2402a", "#666666"

T = TypeVar("T")


def fill(template: Path, **values: object) -> bytes:
    """Values are escaped. A page extends `frame.html`, with a `title` and a `body`."""
    jinja = Environment(
        loader=FileSystemLoader([template.parent, Path(__file__).parent]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    jinja.filters |= {"percent": lambda share: f"{100 * share:.1f}", "printable": printable}
    return jinja.get_template(template.name).render(values).encode(errors="replace")


def check_destination(path: Path, title: str, kind: str) -> None:
    """An earlier page with this title may be replaced, and nothing else."""
    if path.is_file():
        with path.open("rb") as file:
            is_ours = f"<title>{title}</title>".encode() in (start := file.read(1024)) or not start
    if path.exists() and not (path.is_file() and is_ours):
        raise DoublecrossError(f"{path} exists and is not {kind}: choose a new name")
    check_writable(path.parent)


def write(path: Path, template: Path, **values: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, fill(template, **values))


def chart(subject: T, draw: Callable[[Axes, T], None], levels: int, measure: str) -> str:
    """An SVG picture, wide enough for so many `levels`, with `measure` up its side."""
    style: dict[Any, Any] = {
        "svg.fonttype": "none",
        "svg.hashsalt": draw.__name__,  # the same subject gives the same file
        "text.parse_math": False,
        "axes.spines.top": False,
        "axes.spines.right": False,
    }
    with matplotlib.rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # the reader's own fonts draw the text
        figure = Figure((max(8.0, 0.8 * levels), 4.2), layout="constrained")
        axes = figure.add_subplot(ylabel=measure)
        draw(axes, subject)
        text = io.StringIO()
        figure.savefig(
            text, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type"))
        )
    return "<svg" + text.getvalue().partition("<svg")[2]
