"""Run a command beside a scripted model, in a network namespace that has only loopback.

Each API has a script beside this one, which passes its handler to `serve`. Usage:
unshare -rn python SCRIPT FOLDER COMMAND...

Each request's body is appended to FOLDER/requests.jsonl. FOLDER/script.json is a list of turns,
used up one per request that offers tools: a text, or a tool call as {"name", "input"}. After the
last turn the reply is "ok".
"""

import json
import socket
import struct
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PORT = 8642  # always free, as the namespace is new
ADDRESS = f"http://127.0.0.1:{PORT}"
SIOCSIFFLAGS = 0x8914
SIOCGIFFLAGS = 0x8913
IFF_UP = 1


def bring_up_loopback_alone():
    import fcntl

    with socket.socket() as control:
        for _, name in socket.if_nameindex():
            reply = fcntl.ioctl(control, SIOCGIFFLAGS, struct.pack("16sH22x", name.encode(), 0))
            if struct.unpack("16sH22x", reply)[1] & IFF_UP:
                sys.exit(f"{name} is up, so this is no fresh network namespace")
        fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))


class MockApi(ThreadingHTTPServer):
    def __init__(self, folder, handler):
        super().__init__(("127.0.0.1", PORT), handler)
        self.log = folder / "requests.jsonl"
        self.log.write_text("")
        self.turns = json.loads((folder / "script.json").read_text())
        self.lock = threading.Lock()

    def next_turn(self, request, offers_tools):
        with self.lock, self.log.open("a") as log:
            log.write(json.dumps(request) + "\n")
            return self.turns.pop(0) if self.turns and offers_tools else "ok"


class MockHandler(BaseHTTPRequestHandler):
    """A subclass adds `do_POST`, which answers with `self.server.next_turn`."""

    def do_GET(self):
        self.reply("application/json", "{}")

    def body(self):
        return self.rfile.read(int(self.headers.get("content-length", 0)))

    def reply(self, kind, text):
        self.send_response(200)
        self.send_header("content-type", kind)
        self.send_header("content-length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *arguments):
        pass


def serve(handler):
    bring_up_loopback_alone()
    api = MockApi(Path(sys.argv[1]), handler)
    threading.Thread(target=api.serve_forever, daemon=True).start()
    sys.exit(subprocess.call(sys.argv[2:]))
