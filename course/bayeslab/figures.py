"""Create and display figures in one style, with labelled axes, alt text and accessible colours."""

import base64
import io
from collections.abc import Callable, Iterable
from html import escape
from typing import Any

import matplotlib as mpl
from cycler import cycler
from matplotlib.figure import Figure

from bayeslab.display import can_display_images, publish
from bayeslab.widget_output import publish_widget

# Okabe and Ito's colour-blind-safe palette. Distinguish series by marker or line style as well.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
MARKERS = ("o", "^", "s", "D", "v", "P")
LINE_STYLES = ("-", "--", "-.", ":")
GREY = "#666666"
_RENDER_DPI = 135
_SCREEN_DPI = 90
# The padding keeps labels off the edge of the white background in the dark theme.
_IMAGE_CSS = "max-width:100%; box-sizing:border-box; margin:6px 0; padding:6px; background:white"
_SLIDER_OPTIONS = {
    "style": {"description_width": "230px"},
    "layout": {"width": "620px", "max_width": "98%"},
}

mpl.rcParams.update(
    {
        "axes.prop_cycle": cycler(color=COLOURS),
        "axes.spines.right": False,
        "axes.spines.top": False,
        "axes.titlesize": 11,
        "font.size": 10,
        "image.cmap": "cividis",
        "legend.frameon": False,
    }
)


def new_figure(
    columns: int = 1, rows: int = 1, size: tuple[float, float] | None = None, **options: Any
) -> tuple[Figure, Any]:
    """Return a figure and its grid of axes, which has the given `columns` and `rows`.

    `size` is (width, height) in inches, and `options` are passed to `Figure.subplots`. The
    background is white, so that the figure is legible in the dark theme.
    """
    if size is None:
        width = 6.4 if columns == 1 else 8.6
        height = 3.4 if rows == 1 else 2.6 * rows
        size = (width, height)
    figure = Figure(figsize=size, dpi=_RENDER_DPI, layout="constrained", facecolor="white")
    return figure, figure.subplots(rows, columns, **options)


def set_fixed_layout(figure: Figure, **margins: float) -> None:
    """Disable automatic layout, which takes about half the time of redrawing `figure`.

    `margins` are passed to `Figure.subplots_adjust`.
    """
    figure.set_layout_engine(None)
    figure.subplots_adjust(**margins)


def add_shared_legend(figure: Figure, axes: Any, column_count: int) -> None:
    """Add a legend of `column_count` columns below `figure`, with the entries of one `axes`."""
    handles, labels = axes.get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside lower center", ncols=column_count)


class RenderedFigure:
    """A `figure` rendered as a PNG, with its alt text `alt`.

    Raises ValueError if an axis has ticks but no label.
    """

    def __init__(self, figure: Figure, alt: str) -> None:
        _validate_axis_labels(figure)
        self.alt = alt
        self.png_base64 = _render_png(figure) if can_display_images() else ""
        self.width = round(figure.get_figwidth() * _SCREEN_DPI)

    @property
    def html(self) -> str:
        """An `img` element that embeds the PNG."""
        return (
            f'<img src="data:image/png;base64,{self.png_base64}" alt="{escape(self.alt)}" '
            f'width="{self.width}" style="{_IMAGE_CSS}">'
        )

    @property
    def mime_bundle(self) -> dict[str, Any]:
        """The PNG and its plain-text fallback, by MIME type."""
        return {"image/png": self.png_base64, "text/plain": f"Figure: {self.alt}"}

    @property
    def metadata(self) -> dict[str, Any]:
        """Jupyter's display metadata for `mime_bundle`."""
        return {"image/png": {"alt": self.alt, "width": self.width}}


def show(figure: Figure, alt: str) -> None:
    """Display `figure` in the notebook, with the alt text `alt`."""
    rendered = RenderedFigure(figure, alt)
    # JupyterLab ignores an image's alt text, so it gets HTML. Other viewers use the PNG.
    publish({**rendered.mime_bundle, "text/html": rendered.html}, rendered.metadata)


class Explorer:
    """An interactive figure, which is redrawn whenever the value of a control changes.

    `controls` maps each keyword argument of `draw` to the widget that supplies its value.
    """

    def __init__(self, draw: Callable[..., RenderedFigure], controls: dict[str, Any]) -> None:
        import ipywidgets

        self.draw = draw
        self.controls = controls
        self.image = ipywidgets.HTML()
        self.initial_figure = self.redraw()
        for control in controls.values():
            control.observe(self.redraw, "value")
        self.widget = ipywidgets.VBox([*controls.values(), self.image])

    def redraw(self, change: Any = None) -> RenderedFigure:
        """Draw the figure for the controls' current values. The widget event `change` is unused."""
        rendered = self.draw(**{name: control.value for name, control in self.controls.items()})
        self.image.value = rendered.html
        return rendered


def explore(draw: Callable[..., RenderedFigure], **controls: Any) -> None:
    """Display the `controls` widgets above the figure that `draw` returns for their values.

    A viewer without a kernel shows the figure for the initial values.
    """
    explorer = Explorer(draw, controls)
    initial_figure = explorer.initial_figure
    publish_widget(
        explorer.widget,
        "the interactive figure",
        initial_figure.mime_bundle,
        initial_figure.metadata,
    )


def slider(
    label: str, value: float, low: float, high: float, step: float, *, log: bool = False
) -> Any:
    """Return a slider named `label` that starts at `value` and moves by `step`.

    Its range is from `low` to `high`. If all four numbers are integers, so are its values. With
    `log`, the scale is logarithmic, and `low`, `high` and `step` are exponents of 10.
    """
    import ipywidgets

    if log:
        slider_class, readout_format = ipywidgets.FloatLogSlider, ".4"
    elif all(isinstance(number, int) for number in (value, low, high, step)):
        slider_class, readout_format = ipywidgets.IntSlider, "d"
    else:
        slider_class, readout_format = ipywidgets.FloatSlider, ".4"
    return slider_class(
        value=value,
        min=low,
        max=high,
        step=step,
        description=label,
        readout_format=readout_format,
        **_SLIDER_OPTIONS,
    )


def stops(label: str, value: float, values: Iterable[float]) -> Any:
    """Return a slider named `label` that selects its initial `value` or one of `values`."""
    import ipywidgets

    options = [(f"{option:,}", option) for option in sorted({value, *values})]
    return ipywidgets.SelectionSlider(
        options=options, value=value, description=label, **_SLIDER_OPTIONS
    )


def _render_png(figure: Figure) -> str:
    """Return `figure` as a base64-encoded PNG."""
    # With a layout engine set, `savefig` would draw the figure twice.
    if engine := figure.get_layout_engine():
        engine.execute(figure)
        figure.set_layout_engine(None)
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=_RENDER_DPI, metadata={"Software": None})
    return base64.b64encode(buffer.getvalue()).decode()


def _validate_axis_labels(figure: Figure) -> None:
    """Raise ValueError if an axis has ticks, and neither it nor a shared axis has a label."""
    for index, axes in enumerate(figure.axes):
        if not axes.axison or axes.get_label() == "<colorbar>":
            continue
        x_labels = [other.get_xlabel() for other in axes.get_shared_x_axes().get_siblings(axes)]
        y_labels = [other.get_ylabel() for other in axes.get_shared_y_axes().get_siblings(axes)]
        for name, axis, labels in (("x", axes.xaxis, x_labels), ("y", axes.yaxis, y_labels)):
            if not any(labels) and len(axis.get_ticklocs()) > 0:
                raise ValueError(
                    f"figure.axes[{index}] has {name} ticks but no label. Call set_{name}label."
                )
