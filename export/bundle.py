"""Writing the bundle directory: `manifest.json` and one ONNX model a bot."""

from dataclasses import asdict, dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path

from doublecross.agents.network import bot_files
from doublecross.agents.network.shape import Shape
from doublecross.arena.ladder.boards import folders
from doublecross.arena.ladder.directory import LADDER, Ladder
from doublecross.arena.ladder.specs import open_ladder
from doublecross.core.board_folders import board_folders, expand
from doublecross.core.errors import DoublecrossError, refusing_system_errors
from doublecross.core.manifest import FORMAT, MANIFEST, Bot, bundle_id, name_misses
from doublecross.core.progress import Progress, quietly
from doublecross.env import Board
from doublecross.export import packaged
from doublecross.export.golden import golden
from doublecross.export.onnx_model import mix_models, refilled, to_onnx
from doublecross.export.parity import check_parity, varied_positions
from doublecross.parallel.workers import Workers
from doublecross.storage import AnyPath, DirectoryFormat, Document, hashed_name, sha256, user_path

BUNDLE = DirectoryFormat("bundle", MANIFEST, listing="bots", version=FORMAT)

_CHECKED_POSITIONS = 257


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
    bundle = write_bundle(open_ladder(ladder), user_path(out), progress or quietly)
    name_misses([Bot.read(bot) for bot in bundle.bots])
    return bundle


@refusing_system_errors()
def export_bundles(
    ladders: AnyPath, out: AnyPath, *, progress: Progress | None = None
) -> list[Exported]:
    """Write a directory with a ladder for each board as one with a bundle for each."""
    opened = [Ladder.load(folder) for folder in expand(user_path(ladders), LADDER.manifest)]
    places = folders(BUNDLE, user_path(out), [each.board for each in opened], is_several=True)
    if stale := set(board_folders(user_path(out), MANIFEST)) - set(places.values()):
        raise DoublecrossError(
            f"{min(stale)} has no ladder in {ladders}, and would be served with the rest: "
            "remove it, or choose another directory"
        )
    return [export_bundle(each, places[each.board], progress=progress) for each in opened]


def write_bundle(
    ladder: Ladder, out: Path, progress: Progress = quietly, workers: Workers | None = None
) -> Exported:
    """Nothing is written unless every bot checks out."""
    BUNDLE.check_destination(out)
    board, names = ladder.board, [level.name for level in ladder.levels]
    agents = [ladder.agent(level) for level in ladder.levels]
    checked = varied_positions(board, _CHECKED_POSITIONS)

    progress("preparing the models", 0)
    bots, files, graphs = [], {}, _graphs(agents, board, workers or Workers(1))
    for done, (level, agent) in enumerate(zip(ladder.levels, agents, strict=True)):
        progress(f"exporting {level.name}", done / len(agents))
        model = _model(agent, graphs)
        check_parity(level.name, model, agent, checked)
        file = hashed_name(level.name, model, ".onnx")
        files[file] = model
        entry = asdict(level) | {"file": file, "sha256": sha256(model)}
        bots.append({key: value for key, value in entry.items() if key != "target" or value})

    manifest: Document = {
        "id": bundle_id(board, [Bot.read(bot) for bot in bots]),
        "board": asdict(board),
        "bots": bots,
        "dial": ladder.dial,
        "written_by": f"doublecross {version('doublecross')}",
        "round_robin": ladder.round_robin,
        "golden": golden(board, dict(zip(names, agents, strict=True)), ladder.dial),
    }
    BUNDLE.write(out, manifest, files)
    return Exported(out, manifest["id"], bots)


def _graphs(bots: list[bot_files.Bot], board: Board, workers: Workers) -> dict[Shape, bytes]:
    """A model of each shape among the bots. Only those that the package lacks are traced."""
    graphs = {shape: path.read_bytes() for shape, path in packaged.graphs(board).items()}
    networks = (agent for bot in bots for agent, _ in bot_files.networks_of(bot))
    new = {each.weights.shape: each for each in networks if each.weights.shape not in graphs}
    traced = workers.map(partial(to_onnx, agent, board) for agent in new.values())
    return graphs | dict(zip(new, traced, strict=True))


def _model(bot: bot_files.Bot, graphs: dict[Shape, bytes]) -> bytes:
    networks = bot_files.networks_of(bot)
    parts = [(refilled(graphs[each.weights.shape], each), share) for each, share in networks]
    return mix_models(parts) if len(parts) > 1 else parts[0][0]
