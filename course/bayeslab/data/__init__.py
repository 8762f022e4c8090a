"""The course's data sets. Each comes from an installed package, so all work offline."""

from bayeslab.data.authorship import contest, speakers
from bayeslab.data.csv_loader import labelled_text
from bayeslab.data.measurements import (
    Dataset,
    breast_cancer,
    digits,
    linnerud,
    penguin_table,
    penguins,
    wine,
)
from bayeslab.data.speeches import ERAS, Corpus, WordCounts, addresses, paragraphs

__all__ = [
    "ERAS",
    "Corpus",
    "Dataset",
    "WordCounts",
    "addresses",
    "breast_cancer",
    "contest",
    "digits",
    "labelled_text",
    "linnerud",
    "paragraphs",
    "penguin_table",
    "penguins",
    "speakers",
    "wine",
]
