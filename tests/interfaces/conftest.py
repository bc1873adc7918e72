import contextlib
import os
import secrets
import socket
import subprocess
import time
import urllib.request

import pytest

OFFLINE = [
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]


@pytest.fixture
def page(browser):
    tab = browser.new_page(viewport={"width": 1100, "height": 900})
    tab.set_default_timeout(120_000)
    # Formgrader's pages ask a CDN for MathJax.
    tab.route(lambda url: url.startswith("http") and "//127.0.0.1:" not in url, lambda route: route.abort())
    yield tab
    tab.close()


@pytest.fixture
def jupyter(tmp_path_factory, page):
    """Starts JupyterLab in a folder, signs the page in, and returns the server's address."""
    home, servers = tmp_path_factory.mktemp("jupyter"), []
    folders = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]
    environment = os.environ | {name: str(home / name) for name in folders} | {"JUPYTER_TOKEN": secrets.token_hex()}
    # JupyterLab otherwise draws only the cells that are in view.
    settings = home / "JUPYTER_CONFIG_DIR/lab/user-settings/@jupyterlab/notebook-extension"
    settings.mkdir(parents=True)
    (settings / "tracker.jupyterlab-settings").write_text('{"windowingMode": "none"}')

    def start(folder):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        command = ["jupyter-lab", "--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"]
        servers.append(subprocess.Popen(command + OFFLINE, cwd=folder, env=environment))
        address = f"http://127.0.0.1:{port}"
        while servers[-1].poll() is None:
            with contextlib.suppress(OSError), urllib.request.urlopen(f"{address}/api"):
                page.goto(f"{address}/login?next=/api")
                page.fill("#password_input", environment["JUPYTER_TOKEN"])
                page.click("#login_submit")
                page.wait_for_url("**/api")
                return address
            time.sleep(0.2)
        pytest.fail("JupyterLab did not start.")

    yield start
    for server in servers:
        server.terminate()
        server.wait()
