"""Scored rows with a chosen ranking, so that what a case tests does not depend on the draw."""

import numpy as np

from bayesgrader.authoring import Rng


def draw_ranked_rows(rng: Rng, ranking: str, low: float, high: float) -> dict[str, np.ndarray]:
    """Draw shuffled labels, with scores between `low` and `high`.

    `ranking` lists the labels from the highest score down. In "1 10 0", the middle two are tied.
    """
    levels = ranking.split()
    steps = np.sort(rng.choice(np.arange(1, 1000), len(levels), replace=False))[::-1]
    values = (low + (high - low) * steps / 1000).round(12)
    scores = np.repeat(values, [len(level) for level in levels])
    order = rng.permutation(len(scores))
    return {"labels": np.array(list("".join(levels)), dtype=int)[order], "scores": scores[order]}


def shuffle_ranking(rng: Rng, ranking: str) -> str:
    """Shuffle `ranking`, keeping tied labels together."""
    return " ".join(rng.permutation(ranking.split()))
