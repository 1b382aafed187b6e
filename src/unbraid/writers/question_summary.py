"""The last line of `unbraid questions`: how many were answered, and how fast."""

from dataclasses import dataclass, field
from statistics import median

from unbraid.insights.question import Question
from unbraid.writers.display import counted, duration


@dataclass
class QuestionSummary:
    """Counts questions as they are written. The answer rate leaves out too recent ones."""

    asked: int = 0
    answered: int = 0
    solved_alone: int = 0
    too_recent: int = 0
    waits: list[int] = field(default_factory=list)

    def count(self, question: Question) -> Question:
        """Add a question to the counts, and return it so that this can be used with `map`."""
        self.asked += 1
        self.answered += question.answered
        self.solved_alone += question.solved and not question.answered
        self.too_recent += question.too_recent
        if question.wait_seconds is not None:
            self.waits.append(question.wait_seconds)
        return question

    def __str__(self) -> str:
        settled = self.asked - self.too_recent
        facts = [
            settled and f"{self.answered:,} answered ({self.answered / settled:.0%})",
            self.solved_alone and f"{self.solved_alone:,} solved by the asker",
            settled and f"{settled - self.answered - self.solved_alone:,} unanswered",
            self.too_recent and f"{self.too_recent:,} too recent to tell",
            self.waits and f"median wait {duration(median(self.waits))}",
        ]
        details = ", ".join(str(fact) for fact in facts if fact)
        return counted(self.asked, "question") + (details and f": {details}")
