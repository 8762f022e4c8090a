"""Run a Jupyter server on a free loopback port, with no settings but the test's own."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

TOKEN = "test"
STARTUP_TIMEOUT_SECONDS = 180
SHUTDOWN_TIMEOUT_SECONDS = 60


def find_server_url(directory):
    """Return the URL of the server whose files are in `directory`, if it accepts connections.

    Jupyter writes its file of connection details before it listens on the port that the file names.
    """
    for path in directory.glob("jpserver-*.json"):
        try:
            info = json.loads(path.read_bytes())
            socket.create_connection(("127.0.0.1", info["port"])).close()
        except (json.JSONDecodeError, ConnectionRefusedError):
            continue
        return f"http://127.0.0.1:{info['port']}{info['base_url']}"
    return None


@contextmanager
def start_server(arguments, directory, cwd=None, directory_variables=()):
    """Run Python with `arguments`, which start a Jupyter server. Yield its URL, which ends in "/".

    `directory` holds Jupyter's settings and runtime files. The server's environment names it in
    `directory_variables` too.
    """
    directory.mkdir(exist_ok=True)
    config = {"ServerApp": {"ip": "127.0.0.1", "port": 0}}
    (directory / "jupyter_server_config.json").write_text(json.dumps(config))
    variables = (
        "JUPYTER_RUNTIME_DIR",
        "JUPYTER_CONFIG_DIR",
        "JUPYTER_DATA_DIR",
        *directory_variables,
    )
    environment = os.environ | dict.fromkeys(variables, str(directory)) | {"JUPYTER_TOKEN": TOKEN}
    environment.pop("NBGRADER_EXECUTION", None)
    deadline = time.monotonic() + STARTUP_TIMEOUT_SECONDS
    with subprocess.Popen([sys.executable, *arguments], cwd=cwd, env=environment) as server:
        try:
            while not (url := find_server_url(directory)):
                assert server.poll() is None, "Jupyter's server stopped"
                assert time.monotonic() < deadline, "Jupyter's server accepts no connection"
                time.sleep(0.1)
            yield url
        finally:
            server.terminate()
            try:
                server.wait(SHUTDOWN_TIMEOUT_SECONDS)
            finally:
                server.kill()
