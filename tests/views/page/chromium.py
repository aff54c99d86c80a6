"""Headless Chromium, driven by its DevTools protocol over a pair of pipes: no driver, and no port."""

import base64
import itertools
import json
import os
import select
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.views.page.browser import PATIENCE_SECONDS, Browser

_FLAGS = (
    "--headless",
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--hide-scrollbars",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)
_KEY_CODES = {"Enter": 13, "Escape": 27, "Tab": 9, "ArrowUp": 38, "ArrowDown": 40}


class Chromium(Browser):
    """One tab. `events` has what the browser reported since the last `open`."""

    def __init__(self, folder):
        program = shutil.which("chromium") or shutil.which("chromium-browser")
        if not program or os.name != "posix":
            (pytest.fail if os.environ.get("AMEM_TEST_REQUIRE_ALL") == "1" else pytest.skip)("needs chromium")
        # It will not start as root with its sandbox.
        flags = [*_FLAGS, f"--user-data-dir={folder}", *["--no-sandbox"] * (os.geteuid() == 0)]
        # It reads descriptor 3 and writes 4.
        self._process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh", program, *flags, "about:blank"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            env={"PATH": os.environ["PATH"], "HOME": str(folder)},
        )
        self._numbers, self._unread, self._session, self.events = itertools.count(1), b"", {}, []
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Network", "Runtime", "Log"):
            self.call(f"{domain}.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)

    def close(self):
        """It exits when its pipe closes."""
        self._process.stdin.close()
        self._process.wait(PATIENCE_SECONDS)
        self._process.stdout.close()

    def _receive(self):
        while b"\0" not in self._unread:
            assert select.select([self._process.stdout], [], [], PATIENCE_SECONDS)[0], "Chromium does not answer"
            chunk = self._process.stdout.read(1 << 20)
            assert chunk, "Chromium has exited"
            self._unread += chunk
        message, _, self._unread = self._unread.partition(b"\0")
        self.events.append(json.loads(message))
        return self.events[-1]

    def call(self, method, **params):
        number = next(self._numbers)
        request = {"id": number, "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(request).encode() + b"\0")
        while (message := self._receive()).get("id") != number:
            pass
        assert "error" not in message, message
        return message["result"]

    def reported(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def open(self, path, address="", *, width=1100, height=800, scheme="light"):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        self.events.clear()
        # The browser would not load the page again if only its hash changed.
        self.call("Page.navigate", url=f"{Path(path).as_uri()}?{next(self._numbers)}{address}")
        while not self.reported("Page.loadEventFired"):
            self._receive()
        return self

    def value(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def press(self, *keys):
        for key in keys:
            text = {"Enter": "\r"}.get(key, key * (len(key) == 1))
            for kind in ("keyDown", "keyUp"):
                code = _KEY_CODES.get(key, 0)
                self.call("Input.dispatchKeyEvent", type=kind, key=key, text=text, windowsVirtualKeyCode=code)

    def type(self, text):
        self.call("Input.insertText", text=text)

    def requested(self):
        return [sent["request"]["url"].partition("?")[0] for sent in self.reported("Network.requestWillBeSent")]

    def problems(self):
        """Exceptions, and what the console was told of, such as a breach of the policy."""
        return self.reported("Runtime.exceptionThrown") + self.reported("Log.entryAdded")

    def screenshot(self):
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])
