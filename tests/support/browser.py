"""Drives headless Chromium through its DevTools pipe, so that no port is opened."""

import base64
import json
import os
import select
import shutil
import subprocess
import time
from contextlib import suppress
from pathlib import Path

from program import end

TIMEOUT_SECONDS = 90
FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-dev-shm-usage",
    "--hide-scrollbars",
]


def find_browser():
    names = [os.environ.get("IBC_BROWSER"), "chromium", "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, filter(None, names))), None)


class Browser:
    """One tab. `folder` takes the profile and the downloads."""

    def __init__(self, folder):
        self.downloads = Path(folder) / "downloads"
        self.downloads.mkdir()
        command = [find_browser(), *FLAGS, f"--user-data-dir={folder}/profile"]
        if os.geteuid() == 0:
            command.append("--no-sandbox")  # it does not start as root otherwise
        # Chromium reads descriptor 3 and writes descriptor 4.
        self._process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self._unread = b""
        self._serial = 0
        self._session = {}
        self._events = []

    def __enter__(self):
        try:
            self._attach()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        with suppress(OSError, subprocess.TimeoutExpired):
            self._process.stdin.close()  # which asks it to tidy up and end
            self._process.wait(10)
        end(self._process)
        self._process.stdout.close()

    def _attach(self):
        self.call(
            "Browser.setDownloadBehavior",
            behavior="allow",
            downloadPath=str(self.downloads),
            eventsEnabled=True,
        )
        tab = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", flatten=True, **tab)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        self.resize(1180, 800)

    def _wait(self, wanted):
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while True:
            while b"\0" not in self._unread:
                left = max(deadline - time.monotonic(), 0)
                assert select.select([self._process.stdout], [], [], left)[0], "the browser hung"
                piece = os.read(self._process.stdout.fileno(), 1 << 20)
                assert piece, "the browser ended"
                self._unread += piece
            text, _, self._unread = self._unread.partition(b"\0")
            message = json.loads(text)
            if "method" in message:
                self._events.append(message)
            if wanted(message):
                return message

    def _wait_for_event(self, method, **params):
        def wanted(message):
            return message.get("method") == method and params.items() <= message["params"].items()

        event = next(filter(wanted, self._events), None) or self._wait(wanted)
        self._events.remove(event)
        return event["params"]

    def call(self, method, **params):
        self._serial += 1
        request = {"id": self._serial, "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(request).encode() + b"\0")
        self._process.stdin.flush()
        reply = self._wait(lambda message: message.get("id") == self._serial)
        assert "error" not in reply, reply
        return reply["result"]

    def resize(self, width, height):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)

    def open(self, path):
        self.evaluate("0")
        self._events.clear()
        self.call("Page.navigate", url=Path(path).resolve().as_uri())
        self._wait_for_event("Page.loadEventFired")

    def evaluate(self, script):
        reply = self.call(
            "Runtime.evaluate", expression=script, returnByValue=True, userGesture=True
        )
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def each(self, selector, expression="node.textContent"):
        nodes = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.evaluate(f"{nodes}.map((node) => {expression})")

    def download(self, selector):
        """Clicks an element and gives the file that this saves."""
        self.evaluate(f"document.querySelector({json.dumps(selector)}).click()")
        name = self._wait_for_event("Browser.downloadWillBegin")["suggestedFilename"]
        self._wait_for_event("Browser.downloadProgress", state="completed")
        return self.downloads / name

    def screenshot(self, path, top=0, height=None):
        page = self.call("Page.getLayoutMetrics")["cssContentSize"]
        clip = {**page, "y": top, "height": height or page["height"] - top, "scale": 1}
        shot = self.call("Page.captureScreenshot", clip=clip, captureBeyondViewport=True)
        Path(path).write_bytes(base64.b64decode(shot["data"]))

    def complaints(self):
        """Exceptions, console messages and blocked loads since the page was opened."""
        self.evaluate("0")
        methods = ("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded")
        return [event["params"] for event in self._events if event["method"] in methods]

    def requests(self):
        """Every address asked for, the page's own included, but for inline data."""
        self.evaluate("0")
        sent = (event for event in self._events if event["method"] == "Network.requestWillBeSent")
        addresses = (event["params"]["request"]["url"] for event in sent)
        return [address for address in addresses if not address.startswith("data:")]
