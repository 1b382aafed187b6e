"""Each message joins its likeliest thread, and takes the likeliest parent inside it."""

from collections.abc import Sequence


def thread_mass(probabilities: Sequence[float], threads: Sequence[int]) -> int:
    """Return the position of the best candidate in the thread with the most probability.

    Args:
        probabilities: The probability of each of one message's candidates.
        threads: The thread that each candidate is in. Ties go to the earlier position.
    """
    mass: dict[int, float] = {}
    for probability, thread in zip(probabilities, threads, strict=True):
        mass[thread] = mass.get(thread, 0.0) + probability
    heaviest = max(mass, key=mass.__getitem__)
    inside = (at for at, thread in enumerate(threads) if thread == heaviest)
    return max(inside, key=probabilities.__getitem__)
