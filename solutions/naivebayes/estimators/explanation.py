"""One prediction, broken down by feature."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Okabe and Ito's blue and orange, which colour-blind readers can tell apart.
POSITIVE_COLOUR = "#0072B2"
NEGATIVE_COLOUR = "#E69F00"
DEFAULT_FEATURE_COUNT = 12


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """The contributions of the prior and of each feature to the prediction for one row.

    An estimator's `explain` method creates it. Print it for a summary.
    `log_prior + log_likelihoods.sum(axis=1)` equals the row's `predict_joint_log_proba`.

    Parameters
    ----------
    classes : ndarray of shape (n_classes,)
        The class labels.
    feature_names : list of str of length n_features
        The name to display for each feature.
    values : ndarray of shape (n_features,)
        The row's value of each feature.
    log_prior : ndarray of shape (n_classes,)
        Each class's score before any feature is added. `ComplementNB` has 0 here, because it
        ignores the prior.
    log_likelihoods : ndarray of shape (n_classes, n_features)
        What each feature adds to each class's score. A feature that is ignored, because it is
        missing, unseen or constant, has 0 in every class.
    probabilities : ndarray of shape (n_classes,)
        The posterior probability of each class.

    Attributes
    ----------
    prediction : scalar
        The label of the most probable class. Each parameter is also a read-only attribute, with
        the shape given above.

    Examples
    --------
    >>> from naivebayes import MultinomialNB
    >>> X = [[2, 1, 0], [1, 2, 0], [0, 0, 2], [1, 0, 3]]
    >>> model = MultinomialNB().fit(X, ["spam", "spam", "ham", "ham"])
    >>> explanation = model.explain([1, 2, 1], feature_names=["win", "cash", "lunch"])
    >>> print(explanation.prediction)
    spam
    >>> explanation.evidence().round(2).to_dict()
    {'prior': 0.0, 'win': 0.69, 'cash': 2.77, 'lunch': -1.79}
    """

    classes: np.ndarray
    feature_names: list[str]
    values: np.ndarray
    log_prior: np.ndarray
    log_likelihoods: np.ndarray
    probabilities: np.ndarray

    @property
    def prediction(self) -> Any:
        """The label of the most probable class."""
        return self.classes[self.probabilities.argmax()]

    def to_frame(self) -> pd.DataFrame:
        """Return the terms of each class's score.

        Returns
        -------
        DataFrame of shape (1 + n_features, n_classes)
            The row "prior", then one row for each feature. A column sums to its class's score.
        """
        terms = np.vstack([self.log_prior, self.log_likelihoods.T])
        return pd.DataFrame(terms, index=["prior", *self.feature_names], columns=self.classes)

    def evidence(self, against: Any = None) -> pd.Series:
        """Return what the prior and each feature add to the log odds of the prediction.

        Parameters
        ----------
        against : class label, default=None
            The class to compare the prediction with. The default is the second most probable.

        Returns
        -------
        Series of shape (1 + n_features,)
            Indexed like `to_frame()`. A positive value favours the prediction.
        """
        terms = self.to_frame()
        predicted_terms = terms.iloc[:, self.probabilities.argmax()]
        alternative_terms = terms.iloc[:, self._find_alternative_index(against)]
        # A feature that is impossible in both classes gives inf − inf = NaN, and favours neither.
        return (predicted_terms - alternative_terms).fillna(0).rename("log odds")

    def plot(
        self, against: Any = None, *, top: int = DEFAULT_FEATURE_COUNT, ax: "Axes | None" = None
    ) -> "Axes":
        """Draw `evidence(against)` as a horizontal bar chart.

        Parameters
        ----------
        against : class label, default=None
            The class to compare the prediction with. The default is the second most probable.
        top : int, default=12
            How many features get a separate bar, in decreasing order of absolute evidence. The
            remaining features are summed into one bar.
        ax : matplotlib.axes.Axes, default=None
            The axes to draw on. With None, a new figure is created.

        Returns
        -------
        matplotlib.axes.Axes
            The axes that contain the chart.
        """
        import matplotlib.pyplot as plt  # Slow to import, and nothing else needs it.

        labels, log_odds = self._summarise_evidence(against, top)
        if ax is None:
            _, ax = plt.subplots(figsize=(7.5, 1.5 + 0.32 * len(labels)), layout="constrained")
        _draw_bars(ax, labels, log_odds)
        alternative = self.classes[self._find_alternative_index(against)]
        ax.set_xlabel(
            f"log odds: negative favours {alternative}, positive favours {self.prediction}",
            parse_math=False,
        )
        probability = self._format_probability()
        ax.set_title(
            f"Why {self.prediction} (probability {probability}) and not {alternative}",
            parse_math=False,
        )
        return ax

    def __repr__(self) -> str:
        heading = f"{self.prediction}, with probability {self._format_probability()}"
        if len(self.classes) == 1:
            return heading
        labels, log_odds = self._summarise_evidence(None, DEFAULT_FEATURE_COUNT)
        lines = [
            f"{_format_log_odds(value):>9}  {label}"
            for label, value in zip(labels, log_odds, strict=True)
        ]
        alternative = self.classes[self._find_alternative_index(None)]
        return "\n".join([f"{heading}. Log odds against {alternative}:", *lines])

    def _format_probability(self) -> str:
        text = f"{self.probabilities.max():.3f}"
        return "over 0.999" if text == "1.000" else text

    def _find_alternative_index(self, against: Any) -> int:
        """Return the index of the class `against` or, for None, of the second most probable."""
        if len(self.classes) == 1:
            raise ValueError("The model has one class, so there is no other to compare it with.")
        if against is None:
            # Scores still rank the classes whose probabilities have underflowed to 0.
            scores = self.to_frame().sum().to_numpy()
            ranking = np.lexsort((-scores, -self.probabilities))
            predicted_index = self.probabilities.argmax()
            return next(index for index in ranking if index != predicted_index)
        labels = self.classes.tolist()
        if against not in labels:
            raise ValueError(f"against={against!r} is not one of the classes {labels}.")
        return labels.index(against)

    def _summarise_evidence(self, against: Any, top: int) -> tuple[list[str], np.ndarray]:
        """Return the labels and log odds of the prior, the `top` features and the remainder."""
        evidence = self.evidence(against).to_numpy()
        prior_evidence, feature_evidence = evidence[0], evidence[1:]
        ranking = np.argsort(-np.abs(feature_evidence), kind="stable")
        if len(ranking) > top:
            ranking = ranking[feature_evidence[ranking] != 0]
        top_indices, remaining_indices = ranking[:top], ranking[top:]
        labels = ["prior"]
        for index in top_indices:
            labels.append(f"{self.feature_names[index]} = {_format_value(self.values[index])}")
        log_odds = [prior_evidence, *feature_evidence[top_indices]]
        if len(remaining_indices):
            labels.append(f"{len(remaining_indices):,} more")
            with np.errstate(invalid="ignore"):
                remainder = feature_evidence[remaining_indices].sum()
            log_odds.append(0 if np.isnan(remainder) else remainder)
        return labels, np.array(log_odds)


def _draw_bars(ax: "Axes", labels: list[str], log_odds: np.ndarray) -> None:
    # An infinite value gets a bar that is a little longer than the longest finite one.
    finite_lengths = np.abs(log_odds[np.isfinite(log_odds)])
    max_length = 1.3 * (finite_lengths.max(initial=0) or 1)
    y_positions = np.arange(len(labels))
    colours = [POSITIVE_COLOUR if value >= 0 else NEGATIVE_COLOUR for value in log_odds]
    bars = ax.barh(y_positions, log_odds.clip(-max_length, max_length), color=colours)
    ax.bar_label(bars, [_format_log_odds(value) for value in log_odds], padding=3)
    # A dollar sign in a label is text, not the start of a formula.
    ax.set_yticks(y_positions, labels, parse_math=False)
    ax.set_ylim(len(labels) - 0.4, -0.6)
    ax.axvline(0, color="black", linewidth=0.8)
    ax.use_sticky_edges = False
    ax.margins(x=0.16)
    ax.spines[["top", "right"]].set_visible(False)


def _format_value(value: Any) -> str:
    if pd.isna(value):
        return "missing"
    return f"{value:.6g}" if isinstance(value, float | np.floating) else str(value)


def _format_log_odds(log_odds: float) -> str:
    if log_odds == 0:
        return "0"
    text = f"{log_odds:+.2f}" if abs(log_odds) < 1e4 else f"{log_odds:+.1e}"
    return text.replace("inf", "∞").replace("-", "−")
