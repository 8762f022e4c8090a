"""A minimal classifier that lesson 09's tests pass to `cross_validate`, and refer to by name."""

from typing import Any

import numpy as np


def copy_nearest(X_train: Any, y_train: Any, X_test: Any) -> np.ndarray:
    """Predict a label for each row of `X_test`, by its nearest neighbour in the first feature.

    `X_train` and `X_test` are dense or sparse. `y_train` has the labels of `X_train`.
    """
    distances = abs(_extract_first_feature(X_test)[:, None] - _extract_first_feature(X_train))
    return np.asarray(y_train)[distances.argmin(axis=1)]


def _extract_first_feature(X: Any) -> np.ndarray:
    dense = X.toarray() if hasattr(X, "toarray") else X
    return np.asarray(dense)[:, 0]
