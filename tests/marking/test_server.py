"""The server over real HTTP: whom it answers, and that what it has acknowledged is never lost."""

import http.client
import json
import multiprocessing
import random
import threading
import time

import msgspec
import psutil
import pytest
from filelock import FileLock
from marking.kit import Served, action, change, open_desk, scores_in_formgrader
from msgspec.structs import replace
from readers import feedback_text


def ask(server, path, body=None, **headers):
    """The status and the text of a reply."""
    connection = http.client.HTTPConnection("127.0.0.1", server.port)
    try:
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request("POST" if body else "GET", path, body, headers)
        reply = connection.getresponse()
        return reply.status, reply.read().decode()
    finally:
        connection.close()


def send(server, *actions, cursor="", **headers):
    body = msgspec.json.encode({"actions": actions, "cursor": cursor})
    return ask(server, "/api/exchange", body, **{"X_Token": server.token} | headers)


def test_only_its_own_page_with_the_token_is_answered(root, desk):
    mark = action(change(desk, "anna", [1]))
    with Served(root) as server:
        listening = [one.laddr.ip for one in psutil.Process(server.process.pid).net_connections() if not one.raddr]
        assert set(listening) == {"127.0.0.1"}
        for path in ("/", "/?token=wrong", "/?token=%C3%A4", "/?ticket=", "/api/outline", "/api/history", "/nowhere"):
            assert ask(server, path)[0] == 403
        assert ask(server, f"/?token={server.token}")[0] == 200
        assert ask(server, f"/?token={server.token}", Host=f"example.org:{server.port}")[0] in (400, 403)
        assert send(server, mark, X_Token="wrong")[0] == 403
        for origin in ("https://example.org", "null", f"http://127.0.0.1:{server.port + 1}"):
            assert send(server, mark, Origin=origin)[0] == 403
        assert ask(server, "/api/exchange", b'{"actions": [{}]}', X_Token=server.token)[0] == 400
        assert scores_in_formgrader(root) == {}
        assert send(server, mark, Origin=server.origin)[0] == 200
    assert "why 2 / 3" in feedback_text(root, "anna", "hw")  # written as the server stopped


def test_the_address_that_the_browser_is_started_with_works_once(root, monkeypatch):
    started = multiprocessing.get_context("fork").Queue()
    monkeypatch.setattr("webbrowser.open", started.put)
    monkeypatch.setenv("BROWSER", "any")
    with Served(root, browser=True) as server:
        path = started.get().removeprefix(server.origin)
        assert server.token not in path
        assert [ask(server, path)[0] for _ in range(2)] == [302, 403]


def test_marking_goes_on_while_a_regrade_holds_the_course_and_feedback_follows(root, desk, monkeypatch):
    monkeypatch.setattr("autograder.marking.publishing.PAUSE_SECONDS", 0.01)
    with Served(root) as server:
        with FileLock(root / ".lenses/lock"):
            assert send(server, action(change(desk, "anna", [1])))[0] == 200
            assert scores_in_formgrader(root) == {"anna": 2}
        for _ in range(600):
            if "why 2 / 3" in feedback_text(root, "anna", "hw"):
                break
            time.sleep(0.1)
        assert "why 2 / 3" in feedback_text(root, "anna", "hw")


@pytest.mark.slow
def test_killing_the_server_at_random_loses_no_acknowledged_mark(root, monkeypatch):
    monkeypatch.setattr("autograder.marking.publishing.PAUSE_SECONDS", 0.005)  # so that some kills hit the publishing
    rng, students = random.Random(14), ["anna", "bert", "cleo", "dana", "fern"]
    with open_desk(root) as desk:
        last = {student: change(desk, student, [1]) for student in students}
    last = {student: replace(one, after=one.before) for student, one in last.items()}
    acknowledged, unanswered, count = {}, None, 0
    for _ in range(12):
        with Served(root) as server:
            cursor = json.loads(send(server)[1])["cursor"]
            killer = threading.Timer(rng.uniform(0.05, 0.5), server.process.kill)
            killer.start()
            while True:
                if not unanswered:  # as the page does, it first sends again what got no reply
                    student, count = rng.choice(students), count + 1
                    marking = replace(last[student].after, base=count / 1000, comment=f"Number {count}")
                    last[student] = replace(last[student], before=last[student].after, after=marking)
                    unanswered = action(last[student])
                try:
                    status, text = send(server, unanswered, cursor=cursor)
                except (OSError, http.client.HTTPException):
                    break
                assert status == 200 and json.loads(text)["conflicts"] == []
                acknowledged[student], unanswered = count / 1000, None
            killer.join()
        assert scores_in_formgrader(root) in (acknowledged, acknowledged | {student: count / 1000})
    assert count > 12
