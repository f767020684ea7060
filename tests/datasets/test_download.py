import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tcda_pyg import InputError, InputWarning
from tcda_pyg.datasets.catalog import BENCHMARKS, RemoteFile
from tcda_pyg.datasets.download import blob_id, fetch

CONTENT = b"hello\n"
# As `git hash-object` gives it.
BLOB_ID = "ce013625030ba8dba906f756967f9e9ca394464a"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        self.send_response(404 if self.path == "/absent" else 200)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write({"/cut": CONTENT[:2], "/changed": CONTENT.upper()}.get(self.path, CONTENT))

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("TCDA_DATA", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests = 0
        server.file = lambda name: RemoteFile(
            f"http://127.0.0.1:{server.server_port}/{name}", BLOB_ID, "set/train.json"
        )
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_file_downloads_once(server, tmp_path):
    assert fetch(server.file("whole")) == fetch(server.file("whole")) == tmp_path / "set/train.json"
    assert ((tmp_path / "set/train.json").read_bytes(), server.requests) == (CONTENT, 1)


@pytest.mark.parametrize(
    ("name", "message"), [("cut", "(?i)incomplete"), ("changed", "changed"), ("absent", "404")]
)
def test_a_failed_download_leaves_nothing(server, tmp_path, name, message):
    with pytest.raises(InputError, match=f"{message}.*save it as"):
        fetch(server.file(name))
    assert not list(tmp_path.rglob("*.json"))


def test_another_file_in_its_place_is_used_with_a_warning(server):
    fetch(server.file("whole")).write_bytes(b"mine")
    with pytest.warns(InputWarning, match="differs from the published file"):
        assert fetch(server.file("whole")).read_bytes() == b"mine"


def test_the_pinned_ids_are_those_of_the_benchmarks(benchmarks):
    pinned = [file for files in BENCHMARKS.values() for own in files.values() for file in own]
    pinned.remove(BENCHMARKS["diaasq-en"]["train"][0])  # A rebuilt one may stand in its place.
    present = [file for file in pinned if (benchmarks / file.path).is_file()]
    assert present
    assert [f for f in present if blob_id((benchmarks / f.path).read_bytes()) != f.blob_id] == []
