"""Writing the bundle directory: `manifest.json` and one ONNX model a bot."""

from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path

from doublecross.agents.network import bot_files
from doublecross.arena.ladder.directory import Ladder
from doublecross.arena.ladder.specs import open_ladder
from doublecross.core.errors import refusing_system_errors
from doublecross.core.manifest import FORMAT, MANIFEST, Bot, bundle_id
from doublecross.core.progress import Progress, quietly
from doublecross.env import Board, format_position
from doublecross.export import packaged
from doublecross.export.onnx_model import mix_models, to_onnx
from doublecross.export.parity import TOLERANCE, check_parity, varied_positions
from doublecross.storage import AnyPath, DirectoryFormat, Document, hashed_name, sha256, user_path

BUNDLE = DirectoryFormat("bundle", MANIFEST, listing="bots", version=FORMAT)

_CHECKED_POSITIONS = 257
_GOLDEN_POSITIONS = 8


@dataclass(frozen=True)
class Exported:
    """A bundle that was written. `bots` is as in its manifest."""

    directory: Path
    id: str
    bots: list[Document]

    def to_json(self) -> Document:
        return vars(self) | {"directory": str(self.directory)}


@refusing_system_errors()
def export_bundle(
    ladder: Ladder | AnyPath, out: AnyPath, *, progress: Progress | None = None
) -> Exported:
    """Write a ladder, or for the word `shipped` the packaged one, as a bundle."""
    directory = user_path(out)
    manifest = write_bundle(open_ladder(ladder), directory, progress or quietly)
    return Exported(directory, manifest["id"], manifest["bots"])


def write_bundle(ladder: Ladder, out: Path, progress: Progress = quietly) -> Document:
    """Export a ladder, and return the manifest. Nothing is written unless every bot checks out."""
    BUNDLE.check_destination(out)
    board = ladder.board
    agents = [ladder.agent(level) for level in ladder.levels]
    checked = varied_positions(board, _CHECKED_POSITIONS)
    golden = varied_positions(board, _GOLDEN_POSITIONS)

    bots, files, expected, traced = [], {}, {}, packaged.models(board)
    for done, (level, agent) in enumerate(zip(ladder.levels, agents, strict=True)):
        progress(f"exporting {level.name}", done / len(agents))
        model = _model(agent, board, traced)
        check_parity(level.name, model, agent, checked)
        file = hashed_name(level.name, model, ".onnx")
        files[file] = model
        entry = asdict(level) | {"file": file, "sha256": sha256(model)}
        bots.append({key: value for key, value in entry.items() if key != "target" or value})
        expected[level.name] = agent.probabilities(golden).astype(float).round(7).tolist()

    manifest = {
        "id": bundle_id(board, [Bot.read(bot) for bot in bots]),
        "board": asdict(board),
        "bots": bots,
        "dial": ladder.dial,
        "written_by": f"doublecross {version('doublecross')}",
        "round_robin": ladder.round_robin,
        "golden": {
            "tolerance": TOLERANCE,
            "lines": [format_position(lines) for lines in golden.lines],
            "lead": golden.lead.tolist(),
            "probs": expected,
        },
    }
    BUNDLE.write(out, manifest, files)
    return manifest


def _model(bot: bot_files.Bot, board: Board, traced: dict[str, Path]) -> bytes:
    """`traced` has the models that need not be traced again, by their fingerprints."""
    parts = []
    for agent, share in bot_files.networks_of(bot):
        stored = traced.get(agent.fingerprint)
        parts.append((stored.read_bytes() if stored else to_onnx(agent, board), share))
    return mix_models(parts) if len(parts) > 1 else parts[0][0]
