"""Headless Firefox, driven by WebDriver BiDi over a loopback port that it chooses itself. It needs no driver."""

import base64
import itertools
import json
import os
import shutil
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path

from websockets.sync.client import connect

from tests.views.page.browser import PATIENCE_SECONDS, Browser

# With these, Firefox looks up no host and has no reason to.
_PREFERENCES = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.update.disabledForTesting": True,
    "app.normandy.enabled": False,
    "browser.newtabpage.enabled": False,
    "browser.region.network.url": "",
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
}
_KEYS = {"Enter": "\ue006", "Escape": "\ue00c", "Tab": "\ue004", "ArrowUp": "\ue013", "ArrowDown": "\ue015"}


class Firefox(Browser):
    """Its colour scheme is set when it starts. `events` has what the browser reported since the last `open`."""

    def __init__(self, folder, scheme="light"):
        program = shutil.which("firefox-esr") or shutil.which("firefox")
        assert program, "needs firefox-esr or firefox"
        folder.mkdir(exist_ok=True)
        preferences = _PREFERENCES | {"layout.css.prefers-color-scheme.content-override": int(scheme == "light")}
        lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in preferences.items())
        (folder / "user.js").write_text("".join(lines))
        self.scheme, self._numbers, self.events = scheme, itertools.count(1), []
        with ExitStack() as stack:
            self._process = subprocess.Popen(
                [program, "--headless", "--no-remote", "--profile", folder, "--remote-debugging-port=0", "about:blank"],
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env={"PATH": os.environ["PATH"], "HOME": str(folder), "MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1"},
            )
            stack.callback(self._process.wait)
            stack.callback(self._process.terminate)
            address = f"ws://127.0.0.1:{self._port(folder)}/session"
            self._socket = stack.enter_context(connect(address, proxy=None, max_size=None, ping_interval=None))
            self.call("session.new", capabilities={})
            self.call("session.subscribe", events=["log.entryAdded", "network.beforeRequestSent"])
            self._context = self.call("browsingContext.create", type="tab")["context"]
            self.close = stack.pop_all().close

    def _port(self, folder):
        announcement, deadline = folder / "WebDriverBiDiServer.json", time.monotonic() + PATIENCE_SECONDS
        while not (announcement.exists() and announcement.read_text().rstrip().endswith("}")):
            assert self._process.poll() is None and time.monotonic() < deadline, "Firefox did not start"
            time.sleep(0.05)
        return json.loads(announcement.read_text())["ws_port"]

    def call(self, method, **params):
        number = next(self._numbers)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (message := json.loads(self._socket.recv(PATIENCE_SECONDS))).get("id") != number:
            self.events.append(message)
        assert message["type"] == "success", message
        return message["result"]

    def reported(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def open(self, path, address="", *, width=1100, height=800, scheme="light"):
        assert scheme == self.scheme
        self.call("browsingContext.setViewport", context=self._context, viewport={"width": width, "height": height})
        self.events.clear()
        # The browser would not load the page again if only its hash changed.
        url = f"{Path(path).as_uri()}?{next(self._numbers)}{address}"
        self.call("browsingContext.navigate", context=self._context, url=url, wait="complete")
        return self

    def value(self, expression):
        as_json = f"Promise.resolve({expression}).then(value => JSON.stringify(value ?? null))"
        answer = self.call("script.evaluate", expression=as_json, target={"context": self._context}, awaitPromise=True)
        assert answer["type"] == "success", answer
        return json.loads(answer["result"]["value"])

    def press(self, *keys):
        actions = [{"type": kind, "value": _KEYS.get(key, key)} for key in keys for kind in ("keyDown", "keyUp")]
        keyboard = {"type": "key", "id": "keyboard", "actions": actions}
        self.call("input.performActions", context=self._context, actions=[keyboard])

    def type(self, text):
        self.press(*text)

    def problems(self):
        """Exceptions, and what the page wrote to the console."""
        return self.reported("log.entryAdded")

    def requested(self):
        return [sent["request"]["url"].partition("?")[0] for sent in self.reported("network.beforeRequestSent")]

    def screenshot(self):
        return base64.b64decode(self.call("browsingContext.captureScreenshot", context=self._context)["data"])
