"""The real hub client against a hub of our own, on the loopback address."""

import json
import os
import subprocess
import sys
import threading
from hashlib import sha1
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from flowsift.model.vocabulary import BUNDLED

COMMIT = "c0" * 20
WEIGHTS = b"weights " * 1000
# The client is imported first, as it is in a program that uses transformers.
LOCATE = "import huggingface_hub.constants; from flowsift.model.locate import locate; print(locate('a/b'))"


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append((self.path, self.headers["User-Agent"]))
        content = self.server.files.get(self.path.rpartition("/")[2])
        self.send_response(404 if content is None else 200)
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("Content-Length", len(content or b""))
        self.send_header(*("X-Error-Code", "EntryNotFound") if content is None else ("ETag", tag(content)))
        self.end_headers()
        return content or b""

    def do_GET(self):
        content = self.do_HEAD()
        if content == WEIGHTS and self.server.kills:
            self.wfile.write(content[:100])
            self.server.client.kill()
        else:
            self.wfile.write(content)

    def log_message(self, format, *arguments):
        pass

    def send_error(self, *arguments):  # any other method
        self.server.requests.append((self.requestline, ""))
        super().send_error(*arguments)


def tag(content):
    return sha1(content).hexdigest()


class Hub(ThreadingHTTPServer):
    def __init__(self, home):
        super().__init__(("127.0.0.1", 0), Handler)
        config = (BUNDLED / "config.json").read_bytes()
        self.files = {"config.json": config, "tokenizer.json": b"{}", "model.safetensors": WEIGHTS}
        self.home, self.requests, self.kills = home, [], False

    def run(self, program=LOCATE):
        self.requests.clear()
        endpoint = f"http://127.0.0.1:{self.server_port}"
        environment = {"PATH": os.environ["PATH"], "HF_HOME": str(self.home), "HF_ENDPOINT": endpoint}
        self.client = subprocess.Popen(
            [sys.executable, "-c", program], env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE
        )
        output, self.errors = self.client.communicate()
        return Path(output.decode().strip())


@pytest.fixture
def hub(tmp_path):
    with Hub(tmp_path) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_nothing_is_sent_but_the_download_and_that_once(hub):
    folder = hub.run()
    assert contents(folder) == hub.files
    for path, agent in hub.requests:
        assert path == "/a/b/resolve/main/config.json" or path.startswith(f"/a/b/resolve/{COMMIT}/")
        assert [part.split("/")[0] for part in agent.split("; ")] == ["unknown", "hf_hub", "python"]
    assert (hub.run(), hub.requests) == (folder, [])


def test_a_killed_download_is_never_taken_for_the_model(hub):
    hub.kills = True
    hub.run()
    assert not list(hub.home.rglob("model.safetensors"))
    assert len(list(hub.home.rglob("*.incomplete"))) == 1  # the docs say how to remove it
    hub.kills = False
    assert contents(hub.run()) == hub.files


def test_weights_that_another_program_cached_still_get_their_vocabulary(hub):
    files = "config.json", "model.safetensors"
    other = f"from huggingface_hub import hf_hub_download; [hf_hub_download('a/b', file) for file in {files}]"
    assert contents(hub.run(f"{other}; {LOCATE}")) == hub.files


def test_another_architecture_is_refused_before_its_weights_are_fetched(hub):
    hub.files["config.json"] = json.dumps({"model_type": "llama"}).encode()
    hub.run()
    assert b"flowsift needs RoBERTa" in hub.errors
    assert {path for path, _ in hub.requests} == {"/a/b/resolve/main/config.json"}
