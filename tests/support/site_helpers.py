"""Visit the site in this process or in a browser, or start the real command."""

import asyncio
import os
import re
import shutil
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from html import unescape
from pathlib import Path

import datasette
import httpx
import uvicorn

from datasette_icx_sql import server
from datasette_icx_sql.site import Site
from datasette_icx_sql.workspace import Workspace

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
IS_VERSION_1 = not datasette.__version__.startswith("0.")


def configured(config):
    """Datasette's arguments for a configuration, which moved out of the metadata in 1.0."""
    return {"config" if IS_VERSION_1 else "metadata": config}


def hidden_fields(page):
    found = re.findall(r'<input type="hidden" name="(\w+)" value="(.*?)">', page.text, re.DOTALL)
    return {key: unescape(value) for key, value in found}


class Visitor:
    def __init__(self, site, actor=None):
        self.loop = asyncio.new_event_loop()
        cookies = {"ds_actor": site.sign({"a": {"id": actor}}, "actor")} if actor else {}
        transport = httpx.ASGITransport(site.app())
        self.client = httpx.AsyncClient(transport=transport, base_url="http://localhost", cookies=cookies)

    def _wait_for(self, request):
        # On another thread, because a browser's event loop may be running on this one.
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(self.loop.run_until_complete, request).result()

    def request(self, method, path, **more):
        return self._wait_for(self.client.request(method, path, **more))

    def get(self, path, **params):
        return self._wait_for(self.client.get(path, params=params or None))

    def json(self, path, **params):
        response = self.get(path, _format="json", **params)
        assert response.status_code == 200, response.text
        return response.json()

    def post(self, path, data, **more):
        return self._wait_for(self.client.post(path, data=data, **more))

    def submit(self, path, fields, **more):
        """Fill in the form on a page."""
        return self.post(path, hidden_fields(self.get(path)) | fields, **more)

    def finish(self, started):
        """Wait for the run that a form began."""
        assert started.status_code == 303, started.text
        eventually(lambda: self.json(started.headers["location"])["job"]["state"] != "running", pause=0.3)
        return self.get(self.get(started.headers["location"]).headers["location"])


def eventually(condition, seconds=60, pause=0.05):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(pause)


@contextmanager
def serving(*arguments, cwd=None):
    """Yields the sign-in link."""
    command = [sys.executable, "-m", "icx_sql", *map(str, arguments), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=cwd) as process:
        try:
            yield next(line.strip() for line in process.stdout if "/sign-in?" in line)
        finally:
            process.terminate()


class LiveSite:
    """The site on a port of its own, in a thread of this process, which costs far less than starting the command."""

    def __init__(self, db, users=("officer",), **options):
        self.db, self.users, self.options, self.port = db, users, options, 0

    def start(self):
        self.workspace = Workspace(self.db, lambda message: None)
        self.datasette = server.build(self.workspace, self.users, **self.options)
        listener = socket.create_server(("127.0.0.1", self.port))
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.port = listener.getsockname()[1]
        self._server = uvicorn.Server(uvicorn.Config(self.datasette.app(), log_level="warning", lifespan="on"))
        self._thread = threading.Thread(target=self._server.run, args=([listener],), daemon=True)
        self._thread.start()
        eventually(lambda: self._server.started)
        return self

    def stop(self):
        self._server.should_exit = True
        self._thread.join()
        self.workspace.close()

    def restart(self):
        """On the same port."""
        self.stop()
        self.start()

    def url(self, path=""):
        """`path` follows `/-/icx`."""
        return f"http://127.0.0.1:{self.port}/-/icx{path}"

    def link(self, user=None):
        """A sign-in link, by default the first user's."""
        return f"http://127.0.0.1:{self.port}{Site.of(self.datasette).sign_in_link(user or self.users[0])}"

    __enter__ = start

    def __exit__(self, *problem):
        self.stop()


@contextmanager
def chromium():
    """One browser for a module's tests. Playwright runs an event loop meanwhile, in which a `Visitor` still works."""
    # Here, because the check of the lowest versions uses this file without the test tools.
    import pytest
    from playwright.sync_api import expect, sync_playwright

    if not CHROMIUM and not os.environ.get("CI"):
        pytest.skip("Chromium is not installed")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright, closing(playwright.chromium.launch(executable_path=CHROMIUM)) as browser:
        yield browser


@contextmanager
def window(browser, link, width=1280, **options):
    """A page with cookies of its own, opened at `link`. It must raise no script error and call no other host."""
    with closing(browser.new_context(viewport={"width": width, "height": 800}, **options)) as context:
        page, requested, faults = context.new_page(), [], []
        page.on("request", lambda request: requested.append(request.url))
        page.on("pageerror", lambda error: faults.append(error))
        page.goto(link)
        yield page
        assert [url for url in requested if not url.startswith("http://127.0.0.1:")] == faults == []


def fits_a_phone(page, title):
    """Set ICX_SCREENSHOTS to a folder to see the pages too."""
    page.wait_for_load_state()
    for width in (390, 1280):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width, title
        if folder := os.environ.get("ICX_SCREENSHOTS"):
            page.screenshot(path=Path(folder, f"{title}-{width}.png"), full_page=True)
