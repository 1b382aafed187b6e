"""Show what knowing the order of messages is worth to a finished run that sees only texts.

It prints Recall@1 on dev as the run scored it, and after a penalty for each candidate's distance.
"""

import numpy as np
from harness import SavedScores, corpus, parser, row

PER_LOG_DISTANCE, FOR_ITSELF = 1.5, 2.0


def hits(scorer):
    """Yield, for each labelled message, whether the best candidate is right without and with."""
    for log in corpus("dev"):
        parents = log.parent_indexes()
        [scores] = scorer.score(log.messages, first=min(parents))
        for at, right in parents.items():
            span = slice(*scores.offsets[at - scores.first :][:2])
            candidates, own = scores.parents[span], scores.log_probs[span]
            distances = at - candidates
            penalty = np.where(distances, PER_LOG_DISTANCE * np.log(distances.clip(1)), FOR_ITSELF)
            yield [candidates[each.argmax()] in right for each in (own, own - penalty)]


def main():
    arguments = parser(__doc__).parse_args()
    row("run", "Recall@1", "with the penalty")
    for name in arguments.only:
        shares = np.mean(list(hits(SavedScores(arguments.runs / name))), axis=0)
        row(name, *(f"{100 * share:.1f}" for share in shares))


if __name__ == "__main__":
    main()
