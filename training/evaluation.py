"""How strong the policy is so far: games against its opponents, and a small exam."""

from collections import Counter
from collections.abc import Sequence

from doublecross.agents.network.agent import NeuralAgent
from doublecross.agents.scripted import SCRIPTED
from doublecross.arena.exam.generation import QUICK_BUDGET, generate_exam
from doublecross.arena.exam.questions import Question
from doublecross.arena.exam.scores import take_exam
from doublecross.arena.exam.sets import load_exam
from doublecross.arena.matches.match import play_match
from doublecross.env import Agent, Board, DoublecrossError
from doublecross.training.config import TrainConfig
from doublecross.training.run.processes import ProcessGroup
from doublecross.training.run.state import State
from doublecross.training.schedule import scaled_for

_STREAM = 102  # keeps these games apart from training's and the arena's


def small_exam(config: TrainConfig) -> list[Question]:
    """The same questions for every run on a board. On 5x5 they come from the shipped set."""
    wanted = config.evaluation.exam_positions
    if not wanted:
        return []
    if config.board != Board(5, 5):
        return generate_exam(config.board, wanted, seed=0, budget=QUICK_BUDGET)
    asked: Counter[str] = Counter()
    questions = []
    for question in load_exam():
        if any(asked[topic] < wanted for topic in question.answers):
            questions.append(question)
            asked.update(question.answers.keys())
    return questions


def check_score(config: TrainConfig, exam: list[Question]) -> None:
    kind, _, topic = config.score_curve.partition("/")
    if kind == "exam" and not any(topic in question.answers for question in exam):
        raise DoublecrossError(
            f"evaluation.score is exam/{topic}, but with these settings the exam has no such part"
        )


def evaluate(
    config: TrainConfig,
    state: State,
    fixed: Sequence[Agent],
    exam: list[Question],
    group: ProcessGroup,
) -> dict[str, float]:
    """The share of games that the policy wins in each of the run's matches, and its exam scores.

    The processes share out the matches. Only rank 0 has an exam.
    """
    agent = NeuralAgent(state.bot(config.board))
    opponents = dict(zip(config.opponents.fixed, fixed, strict=True)) | SCRIPTED
    scalars = {f"exam/{topic}": each.score for topic, each in take_exam(agent, exam).items()}
    wins = dict.fromkeys(config.matches, 0.0)
    for index, (curve, (spec, board)) in enumerate(config.matches.items()):
        if (index + 1) % group.size == group.rank:
            seed = [config.seed, _STREAM, state.counters.updates, index]
            games = scaled_for(board, config, config.evaluation.games)
            result = play_match(agent, opponents[spec], games=games, board=board, seed=seed)
            if any(result.forfeits):
                raise DoublecrossError(f"the opponent {spec} failed: {result.reasons[1]}")
            wins[curve] = result.wins / games
    return scalars | {curve: sum(group.gather(share)) for curve, share in wins.items()}
