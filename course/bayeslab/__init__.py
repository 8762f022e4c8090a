"""The student package: checks, hints, data, figures and quizzes."""

from bayeslab import data
from bayeslab.activities.debug import expose
from bayeslab.activities.quiz import quiz
from bayeslab.activities.trace import trace
from bayeslab.api import check, hint, ready

__all__ = ["check", "data", "expose", "hint", "quiz", "ready", "trace"]
