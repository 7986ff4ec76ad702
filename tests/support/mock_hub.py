"""As much of the Hugging Face Hub as a download needs. It serves FOLDER/hub/MODEL/COMMIT/FILE."""

import hashlib
import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

OLD, NEW = "a" * 40, "b" * 40
COMMITS = {"v1": OLD, OLD: OLD, "main": NEW, NEW: NEW}
FILE = re.compile(r"/(hub/[^/]+)/resolve/([^/]+)/(.+)")
LISTING = re.compile(r"/api/models/(hub/[^/]+)/tree/([^/]+)()")


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        path = self.path.partition("?")[0]
        with (self.server.folder / "requests.log").open("a") as log:
            print(self.command, path, file=log)
        asked = FILE.fullmatch(path) or LISTING.fullmatch(path)
        if not asked:
            return self.answer(403, {})
        model, revision, name = asked.groups()
        if model == "hub/gated":
            return self.answer(401, {"X-Error-Code": "GatedRepo"})
        if not (self.server.folder / model).exists():
            return self.answer(401, {"X-Error-Code": "RepoNotFound"})
        if revision not in COMMITS:
            return self.answer(404, {"X-Error-Code": "RevisionNotFound"})

        snapshot = self.server.folder / model / COMMITS[revision]
        headers = {"X-Repo-Commit": snapshot.name}
        if not name:
            return self.answer(200, {}, json.dumps([*map(entry, snapshot.iterdir())]).encode())
        if not (snapshot / name).exists():
            return self.answer(404, headers | {"X-Error-Code": "EntryNotFound"})
        headers["ETag"] = entry(snapshot / name)["oid"]
        return self.answer(200, headers, (snapshot / name).read_bytes())

    do_HEAD = do_POST = do_CONNECT = do_GET

    def answer(self, status, headers, body=b""):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def log_message(self, *_):
        pass


def entry(file):
    content = file.read_bytes()
    oid = hashlib.sha1(content).hexdigest()
    return {"type": "file", "path": file.name, "size": len(content), "oid": oid}


@contextmanager
def serving(folder):
    """Yields a client's environment. As its proxy, the mock sees and stops all other requests."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.folder = folder
        url = f"http://127.0.0.1:{server.server_port}"
        environment = {
            "HF_ENDPOINT": url,
            "HF_HOME": str(folder / "home"),
            "HF_HUB_CACHE": str(folder / "home/hub"),
            "HF_HUB_OFFLINE": "0",
            "HF_HUB_DISABLE_TELEMETRY": "1",  # or the client asks the Hub how to name its caller
            "HF_HUB_DISABLE_PROGRESS_BARS": "1",
        }
        for name, value in {"http_proxy": url, "https_proxy": url, "no_proxy": "127.0.0.1"}.items():
            environment[name] = environment[name.upper()] = value
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield environment
        finally:
            server.shutdown()
