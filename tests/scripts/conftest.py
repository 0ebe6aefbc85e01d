import json
import os
import re
import shutil
import socket
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import httpx
import pytest
import uvicorn
from selenium import webdriver

from glyphwise.scripts.server.app import create_app
from glyphwise.scripts.server.limits import Limits


@pytest.fixture(scope="session")
def serve():
    """Run `glyphwise serve` on a free port, and give a client with the server's `process` on it."""

    @contextmanager
    def start(*options, python=()):
        command = [sys.executable, *python, "-m", "glyphwise.scripts.cli", "serve", "--port", "0", *options]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            try:
                address = re.search(r"http://\S+", process.stdout.readline())[0]
                with httpx.Client(base_url=address, trust_env=False, timeout=120) as client:
                    client.process = process
                    yield client
            finally:
                process.kill()

    return start


@pytest.fixture(scope="session")
def server(serve):
    with serve("--threads", "2") as client:
        yield client


@dataclass(frozen=True)
class ScriptedReader:
    read: Callable
    top_k: int = 1
    doubts: bool = False


@pytest.fixture
def scripted_server():
    """Serve a function in place of the model, to decide what is read and when."""
    with ExitStack() as stack:

        def start(read, threads=2, names=(), **limits):
            listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
            app = create_app(ScriptedReader(read), threads, Limits(**limits), names)
            server = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=1))
            address = f"http://127.0.0.1:{listener.getsockname()[1]}"
            thread = threading.Thread(target=server.run, args=([listener],))
            thread.start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            return stack.enter_context(httpx.Client(base_url=address, trust_env=False, timeout=60))

        yield start


class Browser(webdriver.Chrome):
    def find(self, selector):
        return self.find_element("css selector", selector)

    def find_all(self, selector):
        return self.find_elements("css selector", selector)

    def requested(self):
        """The addresses that pages have asked for since the last call."""
        events = (json.loads(entry["message"])["message"] for entry in self.get_log("performance"))
        sent = (event["params"] for event in events if event["method"] == "Network.requestWillBeSent")
        return [one["request"]["url"] for one in sent if not one["documentURL"].startswith("chrome")]

    def complaints(self):
        """Script errors and breaches of the page's policy since the last call."""
        return [entry["message"] for entry in self.get_log("browser") if entry["source"] != "network"]


@pytest.fixture(scope="session")
def chromium():
    program, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (program and driver):
        pytest.skip("chromium and chromedriver are not installed")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE", "performance": "ALL"})
    flags = "headless disable-gpu disable-quic no-first-run disable-dev-shm-usage no-proxy-server"
    quiet = "disable-background-networking disable-component-update disable-sync window-size=1100,1000"
    for flag in (*flags.split(), *quiet.split(), "host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"):
        options.add_argument(f"--{flag}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium refuses to run as root otherwise.
    with Browser(options, webdriver.ChromeService(driver)) as browser:
        yield browser


@pytest.fixture
def browser(chromium):
    chromium.get("about:blank")
    chromium.requested()
    chromium.complaints()
    return chromium
