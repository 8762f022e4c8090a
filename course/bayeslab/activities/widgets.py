"""What the views of the activities share. They use only what both ipywidgets 7 and 8 have."""

import hashlib
from collections.abc import Callable
from typing import Any


def create_text_widget(html: str = "") -> Any:
    """Return a widget that shows `html` in the style of a lesson. Mathematics must be MathML."""
    import ipywidgets

    widget = ipywidgets.HTML(html, layout={"flex": "1 1 auto", "margin": "0 2px"})
    return widget.add_class("jp-RenderedHTMLCommon")


def create_button(label: str, on_click: Callable[[], None], **layout: str) -> Any:
    """Return a button named `label` that calls `on_click`. `layout` holds CSS properties."""
    import ipywidgets

    button = ipywidgets.Button(description=label, layout={"flex": "0 0 auto", **layout})
    button.on_click(lambda _: on_click())
    return button


def set_visible(widget: Any, is_visible: bool) -> None:
    """Show or hide `widget`."""
    widget.layout.display = None if is_visible else "none"


def render_line(html: str) -> str:
    """Return `html` with the line height of prose, rather than that of a widget's label."""
    return f'<div style="line-height:1.5;padding:4px 0">{html}</div>'


def compute_content_id(text: str) -> str:
    """Return a key for the state of a view. Unlike an index or a name, it changes with `text`."""
    return hashlib.sha256(text.encode()).hexdigest()[:12]
