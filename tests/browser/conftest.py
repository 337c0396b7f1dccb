import contextlib
import os
import secrets
import shutil
import socket
import subprocess
import time
import urllib.request
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=90_000)


@pytest.hookimpl(tryfirst=True)  # Before `-m` selects by marker.
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.is_relative_to(Path(__file__).parent):
            item.add_marker(pytest.mark.slow)


@pytest.fixture
def page():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        browser = playwright.chromium.launch(executable_path=chromium, args=quiet)
        page = browser.new_page(viewport={"width": 1250, "height": 950})
        page.set_default_timeout(90_000)
        page.route(
            lambda url: url.startswith("http") and "//127.0.0.1:" not in url, lambda r: r.abort()
        )
        yield page
        browser.close()


@pytest.fixture
def screenshot(page, tmp_path):
    """Set SCREENSHOTS to a folder to keep the pictures."""
    folder = Path(os.environ.get("SCREENSHOTS", tmp_path))
    return lambda name, **options: page.screenshot(path=folder / f"{name}.png", **options)


@pytest.fixture
def jupyter(tmp_path):
    """Runs a command that starts JupyterLab, on loopback; gives its address and token."""

    @contextlib.contextmanager
    def serve(command, cwd):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port, token = free.getsockname()[1], secrets.token_hex(8)
        options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"]
        options += ["--LabApp.news_url=", "--LabApp.extension_manager=readonly"]
        options += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
        private = {f"JUPYTER_{name}_DIR": str(tmp_path / name) for name in ("CONFIG", "RUNTIME")}
        environment = os.environ | private | {"JUPYTER_TOKEN": token}
        server = psutil.Popen(
            [*command, *options], cwd=cwd, env=environment, stdin=subprocess.DEVNULL
        )
        address = f"http://127.0.0.1:{port}"
        try:
            for _ in range(600):
                with contextlib.suppress(OSError), urllib.request.urlopen(f"{address}/api"):
                    break
                time.sleep(0.2)
            yield address, token
        finally:
            for process in [*server.children(recursive=True), server]:
                with contextlib.suppress(psutil.Error):
                    process.kill()
            server.wait()

    return serve
