"""The shapes and the data on which `estimators.py` times the models."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from bayeslab import data

RANDOM_SHAPE_COUNT = 12
MAX_DENSE_VALUES = 10**7
MAX_TOKENS = 10**7


@dataclass(frozen=True)
class GridCell:
    """One combination of input size and format. A sparse one is text."""

    row_count: int
    class_count: int
    container: str
    dtype: str
    feature_count: int = 20
    mean_tokens: int = 20  # in a document
    corpus: str = ""  # real text: "paragraphs" or "addresses"

    def __str__(self) -> str:
        shape = f"{self.row_count:,} × {self.feature_count:,}, {self.class_count} classes"
        if self.corpus:
            return f"real {self.corpus}, {shape}"
        length = f", {self.mean_tokens:,} tokens a row" if self.container == "sparse" else ""
        return f"{shape}{length}, {self.dtype} {self.container}"


# The least favourable shape found. It has too many classes for one product per class, too few for
# float32 to pay, and too few values for a second thread, so both libraries run the same loop.
HARDEST_CELL = GridCell(4_200, 6, "sparse", "float64", feature_count=9_000, mean_tokens=90)


def generate_grid(seed: int) -> Iterator[GridCell]:
    """Yield narrow tables, real text, `HARDEST_CELL`, and wide tables and text drawn by `seed`."""
    sizes = product((100, 10_000, 1_000_000), (2, 10, 100))
    for index, (row_count, class_count) in enumerate(sizes):
        container, dtype = ("array", "DataFrame")[index % 2], ("float64", "float32")[index // 2 % 2]
        yield GridCell(row_count, class_count, container, dtype)
    for corpus, label_name in product(("paragraphs", "addresses"), ("era", "president")):
        X, labels = count_words(corpus)
        class_count = len(set(labels[label_name]))
        yield GridCell(X.shape[0], class_count, "sparse", "int64", X.shape[1], corpus=corpus)
    yield HARDEST_CELL
    rng = np.random.default_rng(seed)

    def draw_size(low: int, high: int) -> int:
        return int(np.exp(rng.uniform(np.log(low), np.log(high))))

    for _ in range(RANDOM_SHAPE_COUNT):
        dtype = str(rng.choice(["float64", "float32", "int64"]))
        cell = GridCell(draw_size(1_000, 200_000), draw_size(2, 50), "array", dtype)
        feature_count, mean_tokens = draw_size(50, 5_000), draw_size(10, 1_000)
        row_count = min(cell.row_count, MAX_DENSE_VALUES // feature_count)
        yield replace(cell, row_count=row_count, feature_count=feature_count)
        yield replace(
            cell,
            container="sparse",
            row_count=min(cell.row_count, MAX_TOKENS // mean_tokens),
            feature_count=draw_size(5_000, 200_000),
            mean_tokens=mean_tokens,
        )


def generate_data(cell: GridCell, *, is_continuous: bool) -> tuple[Any, np.ndarray]:
    """Return seeded X and y for `cell`. X holds floats if `is_continuous`, or else small counts."""
    if cell.corpus:
        X, labels = count_words(cell.corpus)
        return X, next(y for y in labels.values() if len(set(y)) == cell.class_count)
    rng = np.random.default_rng(0)
    y = rng.permutation(cell.row_count) % cell.class_count
    if cell.container == "sparse":
        return generate_documents(rng, y, cell), y
    centres = rng.random((cell.class_count, cell.feature_count))[y]
    if is_continuous:
        X = (10 * (centres + rng.standard_normal(centres.shape))).astype(cell.dtype)
    else:
        X = np.floor((1 + 5 * centres) * rng.random(centres.shape)).astype(cell.dtype)
    return (pd.DataFrame(X).add_prefix("x") if cell.container == "DataFrame" else X), y


def generate_documents(rng: np.random.Generator, y: np.ndarray, cell: GridCell) -> sparse.csr_array:
    """Draw log-normal lengths, and tokens by Zipf's law. A tenth of them depend on the class."""
    lengths = np.ceil(cell.mean_tokens * rng.lognormal(-0.32, 0.8, len(y))).astype(np.int32)
    indptr = np.concatenate([[0], lengths.cumsum()]).astype(np.int32)
    ranks = ((cell.feature_count + 1) ** rng.random(indptr[-1])).astype(np.int32) - 1
    ranks += y.repeat(lengths) * 37 * (rng.random(len(ranks)) < 0.1)
    columns = rng.permutation(cell.feature_count).astype(np.int32)[ranks % cell.feature_count]
    X = sparse.csr_array(
        (np.ones(len(columns), cell.dtype), columns, indptr), (len(y), cell.feature_count)
    )
    X.sum_duplicates()
    return X


@cache
def count_words(corpus: str) -> tuple[Any, dict[str, np.ndarray]]:
    """Return the counts of `corpus` as scikit-learn's vectoriser gives them, and its labels."""
    documents = getattr(data, corpus)()
    labels = {"era": np.asarray(documents.era), "president": np.asarray(documents.president)}
    return CountVectorizer().fit_transform(documents.texts), labels
