"""Findings to correct, and a running app to correct them in."""

import json
import threading
import time
from contextlib import contextmanager
from dataclasses import replace
from http.client import HTTPConnection
from urllib.parse import urlsplit

from tcda_pyg import read_conversations
from tcda_pyg.analysis.grouping_file import grouping_path
from tcda_pyg.core.conversation import Review
from tcda_pyg.review.app import Api, listen, make_server
from tcda_pyg.review.labels import Labels, for_review
from tcda_pyg.review.worker import Job
from tests.tiny import THREADS, thread

MARKUP = '<img src=x onerror="document.title=1">'


def scored(conversation, *scores):
    pairs = zip(conversation.quadruples, scores, strict=True)
    return replace(conversation, quadruples=[replace(item, score=score) for item, score in pairs])


def finished(conversation):
    return replace(conversation, review=Review(frozenset(conversation.index)))


def claims(findings):
    return [(*(span and span.text for span in item.spans), item.sentiment) for item in findings]


SURE = scored(THREADS[1], 0.99)
UNSURE = scored(THREADS[0], 0.6, 0.5, 0.2)
ODD = scored(
    thread(
        MARKUP,
        [(-1, MARKUP, f"😀😀 {MARKUP} nova5 case feels cheap \ud83d"), (0, None, "电池很耐用")],
        [(MARKUP, None, "cheap", "negative")],
    ),
    0.9,
)
FINDINGS = [for_review(item, 0.3) for item in (SURE, UNSURE, ODD)]
# To these speakers, a bright screen is a fault: the opposite of what the tiny model has learned.
GLARE = [
    thread(
        f"glare{n}",
        [(-1, None, f"The Lumen Book has a very bright main screen. {n}")],
        [("Lumen Book", "main screen", "very bright", "negative")],
    )
    for n in range(14)
]


class Desk:
    def __init__(self, address, api=None):
        self.address, self.api = address, api

    def ask(self, path, method="GET", content=None, headers=None):
        url = urlsplit(self.address)
        connection = HTTPConnection(url.netloc, timeout=30)
        path = path if path.startswith("/") else f"{url.path}api/{path}"
        connection.request(method, path, content and json.dumps(content), headers or {})
        response = connection.getresponse()
        body = response.read()
        connection.close()
        is_json = response.getheader("Content-Type") == "application/json"
        return response.status, json.loads(body) if is_json else body.decode()

    def stored(self):
        return read_conversations(self.api.labels.path)

    def wait_for_retraining(self):
        while (status := self.ask("retraining")[1])["state"] == "running":
            time.sleep(0.1)
        return status


@contextmanager
def serving(path, conversations, **job):
    labels = Labels(path)
    labels.save({}, conversations)
    api = Api(labels, grouping_path(path), Job(path, **job))
    with listen(0) as listener:
        server, address = make_server(api, listener)
        runner = threading.Thread(target=server.run, args=([listener],))
        runner.start()
        try:
            yield Desk(address, api)
        finally:
            server.should_exit = True
            runner.join()
