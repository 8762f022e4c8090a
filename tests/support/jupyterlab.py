"""Drive a real JupyterLab, started by `bayeslab learn`, in a browser."""

import json

from tests.support.jupyter_server import TOKEN, start_server


def write_config(config_directory, theme):
    """Write JupyterLab's settings for `theme` to `config_directory`."""
    settings = {
        "apputils-extension/themes": {"theme": theme},
        "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
        # Every cell is in the page, so that a test can find it without scrolling.
        "notebook-extension/tracker": {"windowingMode": "none"},
        "codemirror-extension/plugin": {"defaultConfig": {"autoClosingBrackets": False}},
    }
    for name, values in settings.items():
        path = config_directory / "lab/user-settings/@jupyterlab" / f"{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values))
    options = {
        "open_browser": False,
        "expose_app_in_browser": True,
        "extension_manager": "readonly",
    }
    (config_directory / "jupyter_lab_config.json").write_text(json.dumps({"LabApp": options}))


def start_jupyterlab(base_directory, theme="JupyterLab Light"):
    """Return a context that yields the URL. The lessons are in `base_directory / "my-lessons"`."""
    config_directory = base_directory / "jupyter"
    write_config(config_directory, theme)
    return start_server(["-m", "bayeslab", "learn"], config_directory, cwd=base_directory)


class NotebookPage:
    """`lesson` opened in the browser `page`; by default, the one that `bayeslab learn` opens."""

    def __init__(self, page, url, lesson=None):
        self.page = page
        path = f"lab/tree/{lesson}.ipynb?reset&" if lesson else "?"
        self._url = f"{url}{path}token={TOKEN}"
        self._open()

    def _open(self):
        self.page.goto(self._url)
        self.page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status"
            " === 'idle'"
        )

    def reopen(self):
        """Save the notebook, shut down its kernel, and load the page again with a new kernel."""
        self.run_command("docmanager:save")
        self.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
        self._open()

    def count_cells(self):
        """Return the number of cells in the notebook."""
        return self.page.evaluate("jupyterapp.shell.currentWidget.content.widgets.length")

    def run_command(self, name):
        """Execute the JupyterLab command `name`."""
        self.page.evaluate("async name => { await jupyterapp.commands.execute(name) }", name)

    def find_cell(self, text):
        """Return a locator for the first code cell that contains `text`."""
        editor = self.page.locator(".cm-content", has_text=text)
        return self.page.locator(".jp-CodeCell:visible").filter(has=editor).first

    def replace_cell_source(self, text, source):
        """Replace the contents of the cell that contains `text` with `source`."""
        self.find_cell(text).scroll_into_view_if_needed()
        self.find_cell(text).locator(".cm-content").click()
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.insert_text(source)

    def run_cells(self, cell_count):
        """Run `cell_count` cells, starting with the selected one."""
        for _ in range(cell_count):
            self.page.keyboard.press("Shift+Enter")
