"""Vocabularies and documents for the exercises that take words."""

from bayesgrader.authoring import Rng

_WORDS = ("bank", "canal", "debt", "farm", "gold", "jobs", "navy", "oil", "peace", "tax", "war")
# In alphabetical order, these come before, among and after the known words.
UNKNOWN_WORDS = ("airship", "goldfish")
LAST_UNKNOWN_WORD = "zeppelin"


def draw_vocabulary(rng: Rng, d: int) -> list[str]:
    """Draw `d` words in alphabetical order."""
    return sorted(rng.choice(_WORDS, d, replace=False).tolist())


def draw_unsorted_vocabulary(rng: Rng, d: int) -> list[str]:
    """Draw `d` shuffled words. The alphabetically first is last, so they are never sorted."""
    first, *others = draw_vocabulary(rng, d)
    return [*rng.permutation(others).tolist(), first]


def draw_document(rng: Rng, words: list[str], *extra_words: str) -> list[str]:
    """Repeat each of `words` a different number of times, and shuffle them with `extra_words`."""
    repeats = rng.permutation(len(words)) + 1
    tokens = [word for word, times in zip(words, repeats, strict=True) for _ in range(times)]
    return rng.permutation([*tokens, *extra_words]).tolist()
