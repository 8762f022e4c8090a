"""Import each estimator on first access, because scikit-learn is slow to import."""

from importlib import import_module

MODULE_BY_CLASS_NAME = {
    "BernoulliNB": "bernoulli",
    "CategoricalNB": "categorical",
    "ComplementNB": "multinomial",
    "Explanation": "explanation",
    "GaussianNB": "gaussian",
    "MixedNB": "mixed",
    "MultinomialNB": "multinomial",
}


def import_class(name: str) -> type:
    """Return the public class called `name`. This is the `naivebayes` module's `__getattr__`."""
    if name not in MODULE_BY_CLASS_NAME:
        raise AttributeError(f"module 'naivebayes' has no attribute {name!r}")
    return getattr(import_module(f"naivebayes.estimators.{MODULE_BY_CLASS_NAME[name]}"), name)
