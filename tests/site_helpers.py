"""Visit the site in this process, or start the real command."""

import asyncio
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from html import unescape

import datasette
import httpx

IS_VERSION_1 = not datasette.__version__.startswith("0.")


def configured(config):
    """Datasette's arguments for a configuration, which moved out of the metadata in 1.0."""
    return {"config" if IS_VERSION_1 else "metadata": config}


class Visitor:
    def __init__(self, site, actor=None):
        self.loop = asyncio.new_event_loop()
        cookies = {"ds_actor": site.sign({"a": {"id": actor}}, "actor")} if actor else {}
        transport = httpx.ASGITransport(site.app())
        self.client = httpx.AsyncClient(transport=transport, base_url="http://localhost", cookies=cookies)

    def get(self, path, **params):
        return self.loop.run_until_complete(self.client.get(path, params=params or None))

    def json(self, path, **params):
        response = self.get(path, _format="json", **params)
        assert response.status_code == 200, response.text
        return response.json()

    def post(self, path, data, **more):
        return self.loop.run_until_complete(self.client.post(path, data=data, **more))

    def submit(self, path, fields, **more):
        """Fill in the form on a page."""
        hidden = re.findall(r'<input type="hidden" name="(\w+)" value="(.*?)">', self.get(path).text)
        return self.post(path, {key: unescape(value) for key, value in hidden} | fields, **more)

    def finish(self, started):
        """Wait for the run that a form began."""
        assert started.status_code == 303, started.text
        eventually(lambda: self.json(started.headers["location"])["job"]["state"] != "running")
        return self.get(self.get(started.headers["location"]).headers["location"])


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)


@contextmanager
def serving(*arguments, cwd=None):
    """Yields the sign-in link."""
    command = [sys.executable, "-m", "icx_sql", *map(str, arguments), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=cwd) as server:
        try:
            yield next(line.strip() for line in server.stdout if "/sign-in?" in line)
        finally:
            server.terminate()
