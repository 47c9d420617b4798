"""Headless Chromium, driven over its DevTools pipe."""

import base64
import io
import json
import os
import select
import shutil
import subprocess

import numpy as np
import pytest

Image = pytest.importorskip("PIL.Image")

CHROMIUM = shutil.which(os.environ.get("FIELDSTEP_CHROMIUM", "chromium"))
FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
--disable-component-update --disable-sync --remote-debugging-pipe""".split()
PATIENCE = 120  # Seconds.


class Browser:
    """One tab. `errors` and `requests` are those since it last opened a page."""

    def __init__(self, profile, *flags):
        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
        command = [CHROMIUM, *FLAGS, *as_root, *flags, f"--user-data-dir={profile}"]
        # Chromium reads commands from descriptor 3, and answers on 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh", *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self.unread = b""
        self.last_id = 0
        self.session = {}
        self.errors, self.requests, self.is_loaded = [], [], False
        tab = self.send("Target.createTarget", url="about:blank")
        self.session = self.send("Target.attachToTarget", flatten=True, **tab)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.send(f"{domain}.enable")
        self.resize(800, 500)

    def close(self):
        self.process.stdin.close()
        try:
            self.process.wait(10)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
        self.process.stdout.close()

    def receive(self):
        while b"\0" not in self.unread:
            assert select.select([self.process.stdout], [], [], PATIENCE)[0], "Chromium hangs"
            more = os.read(self.process.stdout.fileno(), 1 << 20)
            assert more, "Chromium has ended"
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        event, details = message.get("method"), message.get("params")
        if event == "Runtime.exceptionThrown":
            self.errors.append(details)
        elif event == "Log.entryAdded":
            entry = details["entry"]
            if entry["level"] == "error" or "INVALID_" in entry["text"]:
                self.errors.append(entry)
        elif event == "Network.requestWillBeSent":
            self.requests.append(details["request"]["url"])
        elif event == "Page.loadEventFired":
            self.is_loaded = True
        return message

    def send(self, method, **params):
        self.last_id += 1
        request = {"id": self.last_id, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        self.process.stdin.flush()
        while (message := self.receive()).get("id") != self.last_id:
            pass
        assert "result" in message, message
        return message["result"]

    def resize(self, width, height):
        self.send(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=height,
            deviceScaleFactor=1,
            mobile=False,
        )

    def open(self, url):
        for each in ("about:blank", url):  # A change of fragment alone would load nothing.
            self.evaluate("0")
            self.errors, self.requests, self.is_loaded = [], [], False
            self.send("Page.navigate", url=each)
            while not self.is_loaded:
                self.receive()

    def evaluate(self, script):
        reply = self.send(
            "Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True
        )
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def settle(self):
        self.evaluate(
            "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
        )

    def text(self, selector):
        return self.evaluate(f"document.querySelector({selector!r}).textContent")

    def canvas(self):
        """Its pixels, as rows of [red, green, blue]."""
        self.settle()
        url = self.evaluate("document.querySelector('canvas').toDataURL()")
        image = Image.open(io.BytesIO(base64.b64decode(url.split(",")[1])))
        return np.asarray(image.convert("RGB")).astype(int)

    def mouse(self, kind, x, y, **details):
        self.send("Input.dispatchMouseEvent", type=kind, x=x, y=y, **details)

    def drag(self, start, end, button="left"):
        held = {"button": button, "buttons": {"left": 1, "right": 2}[button]}
        self.mouse("mousePressed", *start, clickCount=1, **held)
        self.mouse("mouseMoved", *end, **held)
        self.mouse("mouseReleased", *end, clickCount=1, button=button)

    def click(self, selector, along=0.5):
        box = self.evaluate(
            f"document.querySelector({selector!r}).getBoundingClientRect().toJSON()"
        )
        place = (box["x"] + along * box["width"], box["y"] + box["height"] / 2)
        self.drag(place, place)

    def touch(self, starts, ends):
        for kind, places in (("touchStart", starts), ("touchMove", ends), ("touchEnd", [])):
            points = [{"x": x, "y": y, "id": i} for i, (x, y) in enumerate(places)]
            self.send("Input.dispatchTouchEvent", type=kind, touchPoints=points)

    def press(self, key, shift=False):
        for kind in ("keyDown", "keyUp"):
            self.send("Input.dispatchKeyEvent", type=kind, key=key, modifiers=8 * shift)
