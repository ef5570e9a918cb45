"""Examining several agents on one set, beside a random move."""

import logging
from dataclasses import asdict, dataclass
from pathlib import Path

from doublecross.agents.players import Entrants, check_count, introduce, list_entries, load_players
from doublecross.agents.protocols import closing
from doublecross.agents.scripted import SCRIPTED
from doublecross.arena.exam.questions import BANDS, SKILLS
from doublecross.arena.exam.scores import Score, take_exam
from doublecross.arena.exam.sets import load_exam
from doublecross.core.progress import Progress
from doublecross.env import DoublecrossError
from doublecross.storage import Document

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ExamResults:
    """The scores of a random move, and of each agent by its name."""

    positions: int
    random: dict[str, Score]
    agents: dict[str, dict[str, Score]]

    def to_json(self) -> Document:
        agents = [{"name": name} | _grouped(scores) for name, scores in self.agents.items()]
        return {"positions": self.positions, "random": _grouped(self.random), "agents": agents}


def examine(specs: Entrants, path: Path, seed: int, progress: Progress) -> ExamResults:
    entries = [entry for group in list_entries(specs) for entry in group]
    check_count(entries, 1)
    questions = load_exam(path)
    idle = sum(not question.answers for question in questions)
    if idle == len(questions):
        raise DoublecrossError(f"no position in {path} is critical or tests a skill")
    players = introduce(load_players(entries))
    boards = sorted({str(question.board) for question in questions})
    _log.info("The positions are on %s.", " and ".join(boards))
    if idle:
        counts = f"{idle:,} of {len(questions):,}"
        _log.info("Left out %s positions: not critical, and test no skill", counts)

    def of_all(name: str, index: int) -> Progress:
        return lambda _, done: progress(name, (index + done) / len(players))

    with closing(players.values()):
        scores = {
            name: take_exam(agent, questions, seed=seed, progress=of_all(name, index))
            for index, (name, agent) in enumerate(players.items())
        }
    return ExamResults(len(questions), take_exam(SCRIPTED["random"], questions), scores)


def _grouped(scores: dict[str, Score]) -> Document:
    return {
        key: {topic: asdict(scores[topic]) for topic in topics if topic in scores}
        for key, topics in (("bands", BANDS), ("skills", SKILLS))
    }
