"""Display a widget so that its output is still useful after its kernel has ended.

A notebook file stores only the id of a widget's model, and JupyterLab renders an unknown id as an
error. So each widget follows a placeholder: an HTML output with a line that says what to run, and
a script. A trusted notebook runs the script whenever it is opened. An untrusted notebook runs
neither scripts nor widgets, so it shows the line and the widget's static bundle.
"""

from typing import Any

from bayeslab.display import NEUTRAL_COLOUR, publish, render_panel

WIDGET_MIME_TYPE = "application/vnd.jupyter.widget-view+json"
PLACEHOLDER_CLASS = "bayeslab-placeholder"

# In JupyterLab, the script shows the placeholder instead of the renderer's message while the next
# output has no widget view. It also keeps keys from the notebook, which takes a letter typed on a
# button for a command; saving and Shift+Enter still work. Elsewhere it only hides the line.
_SCRIPT = """(() => {
  const placeholder = document.currentScript.parentElement;
  const ownOutput = placeholder.closest(".jp-OutputArea-child");
  if (!ownOutput) {
    placeholder.style.display = "none";
    return;
  }
  const area = ownOutput.parentElement;
  const stopShortcut = event => {
    const isRunKey = event.key === "Enter" && event.shiftKey;
    if (!(event.ctrlKey || event.metaKey || isRunKey)) event.stopPropagation();
  };
  const update = () => {
    if (!area.contains(placeholder)) return observer.disconnect();
    const renderer = ownOutput.nextElementSibling?.querySelector(".jp-OutputArea-output");
    if (!renderer) return;
    if (!renderer.firstElementChild) renderer.textContent = "";
    ownOutput.style.display = renderer.querySelector(".jupyter-widgets") ? "none" : "";
    renderer.tabIndex = -1;
    renderer.style.outline = "none";
    renderer.addEventListener("keydown", stopShortcut);
  };
  const observer = new MutationObserver(update);
  observer.observe(area, {childList: true, subtree: true});
  update();
})()"""


def publish_widget(
    widget: Any,
    description: str,
    static_bundle: dict[str, Any],
    metadata: dict[str, Any] | None = None,
) -> None:
    """Display `widget`, with `static_bundle` for readers of the notebook who have no kernel.

    `description` names the widget in the placeholder, as in "the stopwatch".
    """
    line = render_panel(f"To get {description}, run the cells down to this one.", NEUTRAL_COLOUR)
    publish(
        {"text/html": f'<div class="{PLACEHOLDER_CLASS}">{line}<script>{_SCRIPT}</script></div>'}
    )
    # ipywidgets 7 and 8 share this format, but no method that returns it.
    view = {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}
    publish({WIDGET_MIME_TYPE: view, **static_bundle}, metadata)
