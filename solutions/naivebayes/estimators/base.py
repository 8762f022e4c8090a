"""The base class of all estimators: it derives every prediction from a subclass's likelihood."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn import get_config
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from naivebayes.estimators.blocks import BLOCK_SIZE, Matrix, is_wide, split_rows, take_rows
from naivebayes.estimators.explanation import Explanation
from naivebayes.estimators.labels import EncodedLabels
from naivebayes.estimators.likelihood import Likelihood
from naivebayes.estimators.parameters import ParameterConstraints, validate_parameters
from naivebayes.estimators.scores import compute_log_probabilities, compute_probabilities
from naivebayes.estimators.threads import map_in_threads
from naivebayes.estimators.validation import (
    check_columns,
    encode_labels,
    validate_priors,
    validate_sample_weight,
)

# log(0), overflow and NaN are expected intermediate results, which the code handles explicitly.
ignore_floating_point_errors = np.errstate(all="ignore")


class NaiveBayes(ClassifierMixin, BaseEstimator, ABC):
    """Fitting, prediction and explanation, for any likelihood."""

    _constraints: ClassVar[ParameterConstraints]
    classes_: np.ndarray
    class_count_: np.ndarray
    class_prior_: np.ndarray
    class_log_prior_: np.ndarray
    _likelihood: Likelihood

    @abstractmethod
    def _validate_features(self, X: Any) -> Matrix:
        """Return `X` converted to the representation that this model computes on."""

    @abstractmethod
    def _update_statistics(self, X: Matrix, labels: EncodedLabels, *, is_first_batch: bool) -> None:
        """Add the rows of `X` to the model's statistics, and set `_likelihood` from them.

        Attributes are replaced, never mutated, so that a failed call can be rolled back.
        """

    @abstractmethod
    def _get_configured_priors(self) -> np.ndarray | None:
        """Return the (k,) priors that the parameters specify, or None to use class frequencies."""

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit the model to `X` and `y`, discarding any earlier fit.

        If the call raises an exception, the model is unchanged.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The training rows. NaN, None and `pd.NA` are missing values. The class's docstring
            says whether a sparse matrix is accepted.
        y : array-like of shape (n_samples,)
            The class label of each row.
        sample_weight : array-like of shape (n_samples,), default=None
            Non-negative weights. A row of weight 2 counts as two rows, and a row of weight 0 is
            ignored. With None, every row has weight 1.

        Returns
        -------
        self
            This estimator, fitted.
        """
        return self._fit_atomically(X, y, None, sample_weight, is_first_batch=True)

    def partial_fit(
        self,
        X: Any,
        y: ArrayLike,
        classes: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Update the model with one more batch of rows.

        However the rows are divided into batches, the result is the model that `fit` gives on all
        of them. If the call raises an exception, the model is unchanged.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows of this batch, in any form that `fit` accepts.
        y : array-like of shape (n_samples,)
            The class label of each row.
        classes : array-like of shape (n_classes,), default=None
            The labels that this batch or any later one may contain. An unfitted model requires
            it. For a fitted model, it must be None or have the same labels as `classes_`.
        sample_weight : array-like of shape (n_samples,), default=None
            Non-negative weights, as for `fit`.

        Returns
        -------
        self
            This estimator, updated.
        """
        is_first_batch = not self.__sklearn_is_fitted__()
        if classes is None:
            if is_first_batch:
                self._check_parameters()
                raise ValueError("classes must be passed on the first call to partial_fit.")
            declared_classes = self.classes_
        else:
            declared_classes, _ = encode_labels(classes)
            if not is_first_batch and not np.array_equal(declared_classes, self.classes_):
                raise ValueError(
                    f"`classes={classes!r}` is not the same as on last call to partial_fit, "
                    f"was: {self.classes_!r}"
                )
        return self._fit_atomically(
            X, y, declared_classes, sample_weight, is_first_batch=is_first_batch
        )

    def predict(self, X: Any) -> np.ndarray:
        """Return the most probable class of each row of `X`.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows to classify, with the same columns as in `fit`.

        Returns
        -------
        ndarray of shape (n_samples,)
            Labels from `classes_`. In a tie, the class that comes first there is chosen.
        """
        class_indices = self._map_blocks(X, self._predict_block, is_per_class=False)
        return self.classes_.take(class_indices)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the posterior probability P(class | row) for each row of `X`.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows to classify, with the same columns as in `fit`.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            Column c is for `classes_[c]`. Every row is finite and sums to 1.
        """
        return self._transform_scores(X, compute_probabilities, is_relative=True)

    def predict_log_proba(self, X: Any) -> np.ndarray:
        """Return log P(class | row) for each row of `X`.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows to classify, with the same columns as in `fit`.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            Column c is for `classes_[c]`. An impossible class has -inf.
        """
        return self._transform_scores(X, compute_log_probabilities, is_relative=True)

    def predict_joint_log_proba(self, X: Any) -> np.ndarray:
        """Return log P(class) + log P(row | class) for each row of `X`.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows to score, with the same columns as in `fit`.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            The unnormalised scores. Column c is for `classes_[c]`.
        """
        return self._transform_scores(X, lambda scores, _: scores, is_relative=False)

    @ignore_floating_point_errors
    def explain(self, row: Any, feature_names: Sequence[str] | None = None) -> Explanation:
        """Break the prediction for `row` down by feature.

        Parameters
        ----------
        row : array-like of shape (n_features,) or (1, n_features)
            One row: a flat sequence, a pandas Series, or a matrix or DataFrame with one row.
        feature_names : sequence of str of length n_features, default=None
            The names to display. For text, pass the vectoriser's `get_feature_names_out()`. The
            default is `feature_names_in_` if the model has it, and otherwise "x0", "x1" and so on.

        Returns
        -------
        Explanation
            The prediction, and the contributions of the prior and of each feature.
        """
        X = self._to_single_row_matrix(row)
        posterior = self.predict_proba(X)
        if len(posterior) != 1:
            raise ValueError(f"explain takes one row, but got {len(posterior)}.")
        return Explanation(
            classes=self.classes_,
            feature_names=self._resolve_feature_names(feature_names),
            values=X.toarray()[0] if sparse.issparse(X) else np.asarray(X, dtype=object)[0],
            log_prior=self._compute_initial_scores(self._compute_effective_log_prior()),
            log_likelihoods=self._likelihood.compute_terms(self._validate_features(X)),
            probabilities=posterior[0],
        )

    @ignore_floating_point_errors
    def _fit_atomically(
        self,
        X: Any,
        y: Any,
        declared_classes: np.ndarray | None,
        sample_weight: Any,
        *,
        is_first_batch: bool,
    ) -> Self:
        previous_state = self.__dict__.copy()
        try:
            if is_first_batch:
                self._reset()
            self._check_parameters()
            matrix = self._validate_input(X, reset=is_first_batch)
            classes, labels = _encode_targets(y, declared_classes, sample_weight, matrix.shape[0])
            if labels.weights is not None and not labels.weights.all():
                weighted_rows = np.flatnonzero(labels.weights)
                matrix, labels = matrix[weighted_rows], labels[weighted_rows]
            self._fit_batch(matrix, labels, classes, is_first_batch=is_first_batch)
        except BaseException:
            # An invalid batch must not discard the statistics of earlier batches.
            self.__dict__ = previous_state
            raise
        return self

    def _check_parameters(self) -> None:
        if not get_config()["skip_parameter_validation"]:
            validate_parameters(self, self._constraints)

    def _reset(self) -> None:
        fitted_attributes = [name for name in vars(self) if name.endswith("_")]
        for name in fitted_attributes:
            delattr(self, name)

    def _fit_batch(
        self, X: Matrix, labels: EncodedLabels, classes: np.ndarray, *, is_first_batch: bool
    ) -> None:
        self.classes_ = classes
        previous_counts = 0 if is_first_batch else self.class_count_
        self.class_count_ = labels.sum_weights_by_class() + previous_counts
        self._update_statistics(X, labels, is_first_batch=is_first_batch)
        priors = self._get_configured_priors()
        if priors is None:
            counts = self.class_count_ if self.class_count_.any() else np.ones(len(classes))
            priors = counts / counts.sum()
        self.class_prior_, self.class_log_prior_ = priors, np.log(priors)

    def _validate_priors(self, priors: Any, *, must_sum_to_one: bool) -> np.ndarray | None:
        if priors is None:
            return None
        return validate_priors(priors, len(self.classes_), must_sum_to_one=must_sum_to_one)

    def _validate_input(self, X: Any, *, reset: bool) -> Matrix:
        """Convert `X`, and record its columns if `reset` is true, or else check them."""
        matrix = self._validate_features(X)
        check_columns(self, X, reset=reset)
        return matrix

    def _predict_block(
        self, block: Matrix, initial_scores: np.ndarray, log_prior: np.ndarray
    ) -> np.ndarray:
        return self._likelihood.predict_indices(block, initial_scores, log_prior)

    def _transform_scores(
        self,
        X: Any,
        transform: Callable[[np.ndarray, np.ndarray], np.ndarray],
        *,
        is_relative: bool,
    ) -> np.ndarray:
        """Return `transform(scores, log_prior)` for the scores of the rows of `X`."""

        def transform_block(
            block: Matrix, initial_scores: np.ndarray, log_prior: np.ndarray
        ) -> np.ndarray:
            scores = self._likelihood.compute_scores(block, initial_scores, is_relative=is_relative)
            return transform(scores, log_prior)

        return self._map_blocks(X, transform_block, is_per_class=True)

    @ignore_floating_point_errors
    def _map_blocks(
        self,
        X: Any,
        process_block: Callable[[Matrix, np.ndarray, np.ndarray], np.ndarray],
        *,
        is_per_class: bool,
    ) -> np.ndarray:
        """Concatenate `process_block(block, initial_scores, log_prior)` over the blocks of `X`.

        It gives each row a float for every class if `is_per_class` is true, or else one index.
        """
        if not self.__sklearn_is_fitted__():
            check_is_fitted(self)
        matrix = self._validate_input(X, reset=False)
        log_prior = self._compute_effective_log_prior()
        initial_scores = self._compute_initial_scores(log_prior)
        n_rows, n_classes = matrix.shape[0], len(initial_scores)
        result = np.empty((n_rows, n_classes)) if is_per_class else np.empty(n_rows, np.intp)

        def process_rows(rows: slice) -> None:
            result[rows] = process_block(take_rows(matrix, rows), initial_scores, log_prior)

        is_mostly_product = not is_per_class or is_wide(matrix, n_classes)
        max_serial_size = self._likelihood.max_serial_size if is_mostly_product else 0
        if isinstance(matrix, np.ndarray) and matrix.size <= max_serial_size:
            # This path makes few float64 temporaries, and BLAS divides larger blocks better.
            for rows in split_rows(matrix, n_classes, n_classes, min_size=2 * BLOCK_SIZE):
                process_rows(rows)
        else:
            map_in_threads(process_rows, split_rows(matrix, n_classes, n_classes))
        return result

    def _compute_effective_log_prior(self) -> np.ndarray:
        """Return the log prior with -inf for classes without rows, unless no class would remain."""
        if self.class_count_.all():
            return self.class_log_prior_
        log_prior = np.where(self.class_count_ > 0, self.class_log_prior_, -np.inf)
        return log_prior if log_prior.max() > -np.inf else self.class_log_prior_

    def _compute_initial_scores(self, log_prior: np.ndarray) -> np.ndarray:
        """Return the (k,) scores to which the features' log likelihoods are added."""
        return log_prior

    def _resolve_feature_names(self, feature_names: Sequence[str] | None) -> list[str]:
        if feature_names is None:
            feature_names = getattr(self, "feature_names_in_", None)
        if feature_names is None:
            return [f"x{index}" for index in range(self.n_features_in_)]
        if len(feature_names) != self.n_features_in_:
            raise ValueError(
                f"Got {len(feature_names)} feature names for {self.n_features_in_} features."
            )
        return [str(name) for name in feature_names]

    def _to_single_row_matrix(self, row: Any) -> Any:
        if np.ndim(row) != 1:
            return row
        if sparse.issparse(row):
            return row.reshape(1, -1)
        if isinstance(row, pd.Series):
            return row.to_frame().T
        column_names = getattr(self, "feature_names_in_", None)
        if column_names is not None and len(column_names) == len(row):
            return pd.DataFrame([list(row)], columns=column_names)
        return row[None] if isinstance(row, np.ndarray) else [row]

    def __sklearn_is_fitted__(self) -> bool:
        return "classes_" in vars(self)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _encode_targets(
    y: Any, declared_classes: np.ndarray | None, sample_weight: Any, n_rows: int
) -> tuple[np.ndarray, EncodedLabels]:
    """Return the classes (`declared_classes`, or else those in `y`) and the encoded labels."""
    classes, class_indices = encode_labels(y)
    if len(class_indices) != n_rows:
        raise ValueError(
            "Found input variables with inconsistent numbers of samples: "
            f"{[n_rows, len(class_indices)]}"
        )
    weights = validate_sample_weight(sample_weight, n_rows)
    if declared_classes is None:
        if weights is not None and not weights.any():
            raise ValueError("Sample weights must contain at least one non-zero number.")
        return classes, EncodedLabels(class_indices, weights, len(classes))

    index_by_label = {label: index for index, label in enumerate(declared_classes.tolist())}
    if unknown_labels := [label for label in classes.tolist() if label not in index_by_label]:
        raise ValueError(
            f"The target label(s) {unknown_labels} in y do not exist in the initial classes "
            f"{declared_classes}"
        )
    declared_indices = np.array([index_by_label[label] for label in classes.tolist()])
    labels = EncodedLabels(declared_indices[class_indices], weights, len(declared_classes))
    return declared_classes, labels
