"""Words for the text exercises' cases."""

from bayesgrader.authoring import Rng

_WORDS = (
    *("army", "bank", "canal", "debt", "farm", "gold", "jobs", "land", "law", "navy", "oil"),
    *("peace", "post", "rail", "school", "tax", "trade", "union", "war", "work"),
)


def draw_words(rng: Rng, count: int) -> list[str]:
    """Draw `count` distinct words, in sorted order."""
    return sorted(rng.choice(_WORDS, count, replace=False).tolist())
