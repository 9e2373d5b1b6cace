"""`--endpoint`, against a server on loopback that misbehaves in each way that real ones do."""

import json
import threading
import time

import pytest
from helpers import facts
from scripted_chat import completion, endpoint

from qg_plugin import QGError, QuestionGenerator, ask_corpus
from qg_plugin.chat import endpoint as client

TEXT, KEY = "\n\n".join(facts(12)), "sk-not-a-real-key"


def asked(url, n=3):
    found = QuestionGenerator.load("any", endpoint=url).ask(TEXT, n, kind="choice")
    return [(one.question, one.choices) for one in found]


@pytest.fixture(scope="module")
def expected():
    with endpoint() as (url, _):
        found = asked(url)
    assert len(found) == 3
    return found


def refusing(field):
    error = {"error": {"message": f"Unsupported parameter: {field}"}}
    return lambda request, _: (400, error) if field in request else None


def thinking(request, _):
    response = completion(request)
    [choice] = response["choices"]
    choice["message"]["content"] = f"<think>Answer: Hmm</think>\n{choice['message']['content']}"
    if request["max_tokens"] < 500:
        choice |= {"message": {"content": "<think>Well"}, "finish_reason": "length"}
    return 200, response


@pytest.mark.parametrize(
    "respond",
    [
        lambda _, number: (429, "slow down") if number < 3 else None,
        lambda _, number: (503, "loading") if number in (2, 3) else None,
        lambda _, number: (0, '{"choices"') if number == 2 else None,
        lambda _, number: (200, "<html>") if number == 2 else None,
        lambda _, number: (200, {"choices": []}) if number == 2 else None,
        lambda _, number: time.sleep(2) if number == 2 else None,
        lambda request, _: (400, "no") if "logprobs" in request else None,
        refusing("reasoning_effort"),
        refusing("max_tokens"),
        thinking,
    ],
    ids="429 503 cut html empty hang no-logprobs no-effort no-limit thinks".split(),
)
def test_a_passing_fault_or_a_missing_feature_changes_no_item(monkeypatch, expected, respond):
    monkeypatch.setattr(client, "TIMEOUT_SECONDS", 1.5)
    with endpoint(respond) as (url, _):
        assert asked(url) == expected


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [
        (401, f"{KEY} is wrong", "it refuses the key; set QG_API_KEY"),
        (404, {"error": {"message": f"no such model for {KEY}"}}, "no such model for"),
        (400, "never", "it refuses the request"),
        (500, "broken", "broken"),
        (200, "<html>", "not chat completions"),
    ],
)
def test_a_lasting_fault_gets_a_plain_message_without_the_key(monkeypatch, status, body, cause):
    monkeypatch.setenv("QG_API_KEY", KEY)
    with endpoint(lambda *_: (status, body)) as (url, _), pytest.raises(QGError) as error:
        asked(url, 1)
    assert (cause in str(error.value), KEY in str(error.value)) == (True, False)


def test_a_refusal_costs_only_its_own_item():
    def respond(request, _):
        if facts(12)[0] in request["messages"][-1]["content"].partition("</passage>")[2]:
            return 200, {"choices": [{"message": {"content": None, "refusal": "I cannot."}}]}
        return None

    with endpoint(respond) as (url, _):
        assert len(asked(url, 12)) == 11


def test_several_requests_are_in_flight_and_only_our_key_is_sent(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "theirs")
    monkeypatch.setenv("OPENAI_ORG_ID", "theirs")
    monkeypatch.setenv("QG_API_KEY", KEY)
    together = threading.Barrier(3, timeout=20)
    with endpoint(lambda _, number: number <= 3 and together.wait() and None) as (url, seen):
        asked(url)
    assert not together.broken
    assert {headers["Authorization"] for headers, _ in seen} == {f"Bearer {KEY}"}
    assert "theirs" not in str(seen)


def test_a_failed_run_keeps_its_replies_but_not_the_key(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("QG_API_KEY", KEY)
    (tmp_path / "a.txt").write_text("\n\n".join(facts(40)))
    limit = [10**6]
    with endpoint(lambda _, number: (500, "down") if number > limit[0] else None) as (url, seen):

        def run(output, fails_after=10**6):
            seen.clear()
            limit[0] = fails_after
            ask_corpus(tmp_path / "a.txt", output, model="any", endpoint=url, n=20, format="jsonl")
            return len(seen)

        whole = run(tmp_path / "whole.jsonl")
        with pytest.raises(QGError, match="down"):
            run(tmp_path / "q.jsonl", 30)
        saved = b"".join(path.read_bytes() for path in tmp_path.glob("*.partial/*.sqlite"))
        assert (b"Question:" in saved, KEY.encode() in saved) == (True, False)
        assert run(tmp_path / "q.jsonl") == whole - 30
        assert (tmp_path / "q.jsonl").read_bytes() == (tmp_path / "whole.jsonl").read_bytes()
        with pytest.raises(QGError, match="down"):
            run(None, 50)
    assert len(list(map(json.loads, capsys.readouterr().out.splitlines()))) == 16


def test_an_endpoint_needs_a_url_and_a_model(qg_error):
    assert "needs --model" in qg_error("ask", "--endpoint", "http://127.0.0.1:1")
    assert "must be a URL" in qg_error("ask", "--endpoint", "localhost:11434", "--model", "m")
