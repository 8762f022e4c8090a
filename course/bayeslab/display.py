"""Display text, HTML and images in a notebook's output area."""

from collections.abc import Sequence
from typing import Any

# Neutral greys and translucent tints read well in both the light and the dark theme.
SUCCESS_COLOUR, PARTIAL_COLOUR, FAILURE_COLOUR, NEUTRAL_COLOUR = (
    "#009e73",
    "#e69f00",
    "#d55e00",
    "#888888",
)


def format_list(items: Sequence[str], conjunction: str) -> str:
    """Join `items` as in a sentence, with `conjunction` before the last: `a, b and c`."""
    return f" {conjunction} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def render_panel(html: str, colour: str) -> str:
    """Return `html` in a box that is tinted with `colour`."""
    return (
        f'<div style="border-left:4px solid {colour};background-color:{colour}18;'
        f'padding:8px 12px;margin:2px 0;line-height:1.5;text-align:left">{html}</div>'
    )


def publish(bundle: dict[str, Any], metadata: dict[str, Any] | None = None) -> None:
    """Display `bundle`, which is by MIME type. Outside IPython, print its plain text."""
    from IPython.core.getipython import get_ipython
    from IPython.display import display

    if get_ipython() is not None:
        display(bundle, metadata=metadata, raw=True)
    elif "text/plain" in bundle:
        print(bundle["text/plain"])


def can_display_images() -> bool:
    """False in a shell that shows no image, such as the grader's, where drawing is wasted."""
    from IPython.core.getipython import get_ipython

    formatter = getattr(get_ipython(), "display_formatter", None)
    return formatter is None or "image/png" in formatter.active_types
