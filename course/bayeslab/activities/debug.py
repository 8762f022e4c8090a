"""The first half of a Debug activity: find an input that exposes a bug in the given code."""

from html import escape
from typing import Any

from bayeslab.checking.comparison import is_same_value
from bayeslab.checking.failure_details import format_value
from bayeslab.checking.normalization import normalize_value
from bayeslab.display import NEUTRAL_COLOUR, SUCCESS_COLOUR, publish, render_panel


def expose(results: dict[str, Any], rtol: float = 1e-3) -> None:
    """Compare two values that would be equal if the code were correct.

    `results` maps a label to each value, and `rtol` is the relative tolerance.
    """
    first, second = map(normalize_value, results.values())
    label_width = max(map(len, results))
    rows = "\n".join(
        f"{label:<{label_width}}  {format_value(value, 5)}"
        for label, value in zip(results, (first, second), strict=True)
    )
    if is_same_value(first, second, rtol, atol=0):
        message, colour = "These agree, so this input hides the fault. Try another.", NEUTRAL_COLOUR
    else:
        message, colour = "Exposed: these should agree, and they do not.", SUCCESS_COLOUR
    html = f'<pre style="margin:0;background-color:transparent">{escape(rows)}</pre>{message}'
    publish({"text/plain": f"{rows}\n{message}", "text/html": render_panel(html, colour)})
