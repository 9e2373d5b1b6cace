"""The HTTP API and the page, on a real server on loopback, with a scripted model."""

import http.client
import json
import os
import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest
import uvicorn
from helpers import ROOT, Parrot, facts
from playwright.sync_api import expect, sync_playwright

from qg_plugin import QGError, QuestionGenerator
from qg_plugin.server.app import Limits, create_app
from qg_plugin.server.running import listen

ARTICLE = ROOT / "tests/inputs/documents/samples/article.pdf"


@contextmanager
def serving(backend, **limits):
    app = create_app(QuestionGenerator(backend), Limits(**limits))
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=1))
    with listen(0) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield listener.getsockname()[1]
        finally:
            server.should_exit = True
            thread.join()


def send(port, path, body=None, headers=()):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
    connection.request("GET" if body is None else "POST", path, body, dict(headers))
    return connection


def call(*arguments):
    with closing(send(*arguments)) as connection:
        response = connection.getresponse()
        return response.status, response.read().decode()


def asked(port, query, body):
    status, text = call(port, f"/api/questions?{query}", body)
    *events, last = map(json.loads, text.splitlines())
    assert (status, last) == (200, {"type": "done"})
    return [
        e["question"]
        for e in sorted((e for e in events if "question" in e), key=lambda e: e["position"])
    ]


def wait_until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_sixteen_clients_share_batches_and_each_gets_what_python_gives():
    texts = ["\n\n".join(facts(40, seed)) for seed in range(16)]
    parrot, alone = Parrot(lambda: time.sleep(0.05)), QuestionGenerator(Parrot())
    with serving(parrot) as port, ThreadPoolExecutor(16) as pool:
        replies = list(pool.map(lambda text: asked(port, "n=12&seed=3", text), texts))
    for text, reply in zip(texts, replies, strict=True):
        expected = [(one.question, one.answer, one.context) for one in alone.ask(text, 12, seed=3)]
        assert [(one["question"], one["answer"], one["context"]) for one in reply] == expected
    assert any(
        not any(set(batch) <= set(text.split("\n\n")) for text in texts) for batch in parrot.batches
    )


def test_work_stops_for_a_client_that_has_left_and_its_place_is_freed():
    permits = threading.Semaphore(0)
    parrot = Parrot(lambda: permits.acquire(timeout=20))
    with serving(parrot, requests=1) as port:
        leaving = send(port, "/api/questions", "\n\n".join(facts(500)))
        permits.release()
        response = leaving.getresponse()
        assert json.loads(response.readline())["type"] == "question"
        status, text = call(port, "/api/questions", "")
        assert (status, "queue is full at 1" in text) == (503, True)
        response.close(), leaving.close()
        wait_until(lambda: call(port, "/api/questions?pages=x", "")[0] != 503)
        permits.release(100)
        assert len(asked(port, "", facts(1)[0])) == 1
    assert len(parrot.batches) <= 3


def test_a_failure_ends_only_the_reply_that_caused_it():
    class Brittle(Parrot):
        def _items(self, text, start, end):
            assert "poison" not in text, "too much"
            return super()._items(text, start, end)

    with serving(Brittle(lambda: time.sleep(0.02))) as port, ThreadPoolExecutor() as pool:
        sound = pool.submit(asked, port, "", "\n\n".join(facts(200)))
        last = json.loads(call(port, "/api/questions", "The cook put poison in the soup.")[1])
        assert (last["type"], "too much" in last["text"]) == ("error", True)
        assert len(sound.result()) == 200


def test_records_get_one_question_each_as_they_do_from_the_command():
    rows = "context,answer\n" + "Curie was born in Warsaw.,Curie\n" * 20
    with serving(Parrot()) as port:
        found = asked(port, "name=a.csv", rows)
    assert [(one["id"], one["answer"]) for one in found] == [(n, "Curie") for n in range(1, 21)]


def test_refusals_name_their_cause():
    docx = ARTICLE.with_suffix(".docx").read_bytes()
    with serving(Parrot(), upload_bytes=100_000, unpacked_bytes=10_000) as port:
        for request, status, cause in [
            (("/", None, {"Host": f"school.example:{port}"}), 403, "Host"),
            (("/api/questions", "x", {"Origin": "http://school.example"}), 403, "other sites"),
            (("/api/questions", "x", {"Origin": "http://127.0.0.1:1"}), 403, "other sites"),
            (("/api/questions", "x", {"Origin": "null"}), 403, "other sites"),
            (("/api/questions", "", {"Content-Length": "999999999"}), 413, "limited to 0.1 MB"),
            (("/api/questions?name=a.docx", docx), 400, "unpacks to more"),
            (("/api/questions?name=a.csv", "a,b"), 400, "no header row with a context column"),
            (("/api/questions?n=0", "x"), 422, "greater than or equal to 1"),
            (("/../app.py",), 404, "Not Found"),
        ]:
            reply = call(port, *request)
            assert (reply[0], cause in reply[1]) == (status, True), reply
        with pytest.raises(QGError, match=f"port {port}: .*--port"):
            listen(port)


def test_a_name_is_a_label_and_the_api_is_described():
    with serving(Parrot()) as port:
        assert asked(port, f"name={ROOT / 'README.md'}", "") == []
        [first, *_] = asked(port, "name=../x/sea.pdf&pages=3&n=2", ARTICLE.read_bytes())
        assert first["source"].startswith("sea.pdf, page 3")
        paths = json.loads(call(port, "/openapi.json")[1])["paths"]
    assert set(paths) == {"/api/service", "/api/questions", "/api/export"}


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on the path")
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
        yield playwright.chromium.launch(
            executable_path=chromium, args=quiet, chromium_sandbox=os.geteuid() != 0
        )


@contextmanager
def opened(browser, port, width):
    page, problems = browser.new_page(viewport={"width": width, "height": 800}), []
    home = f"http://127.0.0.1:{port}/"
    page.on("pageerror", problems.append)
    page.on("request", lambda request: home in request.url or problems.append(request.url))
    page.goto(home, wait_until="networkidle")
    yield page
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert problems == []
    page.close()


def tab_to(page, selector):
    for _ in range(60):
        if page.evaluate("selector => document.activeElement.matches(selector)", selector):
            return
        page.keyboard.press("Tab")
    pytest.fail(f"the keyboard does not reach {selector}")


def test_the_whole_flow_by_keyboard_on_a_phone(browser):
    text = "The 🌊 <img src=x> tower was lit in 1759.\n\nThe keepers burned tallow.\n\n"
    text += "The rock is made of gneiss."
    with serving(Parrot()) as port, opened(browser, port, 360) as page:
        keys = page.keyboard

        def press(selector):
            tab_to(page, selector)
            keys.press("Enter")

        tab_to(page, "#text")
        keys.insert_text(text)
        press("#make")
        expect(page.locator("#status")).to_have_text("Done: 3 questions.")
        expect(page.locator("#notes")).to_contain_text("only 3 of 10 questions")
        expect(page.locator("#cards mark")).to_have_text(["1759", "tallow", "gneiss"])
        assert page.locator("img").count() == 0

        press("li:nth-child(2) .drop")
        press("#undo")
        expect(page.locator("#cards mark")).to_have_text(["1759", "tallow", "gneiss"])
        press("li:nth-child(3) .drop")
        tab_to(page, "li:first-child .question")
        keys.press("Control+a")
        keys.type("What was lit?")
        keys.press("Tab")
        keys.type("tower")
        expect(page.locator("#cards mark")).to_have_text(["tower", "tallow"])

        press("#take")
        tab_to(page, "#items input")
        keys.type("The Tower.\noil\n\n")
        expect(page.locator("#result")).to_have_text("1 of 2 right")
        press("#back")
        tab_to(page, "#format")
        keys.type("JSONL")
        with page.expect_download() as download:
            press("#export")
        first, second = map(json.loads, download.value.path().read_text().splitlines())
    assert (first["question"], first["score"], second["answer"]) == (
        "What was lit?",
        None,
        "tallow",
    )
    assert first["context"][first["answer_start"] :].startswith("tower")


def test_a_dropped_file_streams_in_and_can_be_stopped_and_exported(browser):
    permits = threading.Semaphore(1)
    drop = """([bytes, name]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
        document.dispatchEvent(new DragEvent("drop", { dataTransfer }));
    }"""
    with (
        serving(Parrot(lambda: permits.acquire(timeout=20))) as port,
        opened(browser, port, 1200) as page,
    ):
        page.set_input_files("#file", ARTICLE.with_name("locked.pdf"))
        page.click("#make")
        expect(page.locator("#error")).to_contain_text("locked with a password")
        page.evaluate(drop, [list(ARTICLE.read_bytes()), "Sea.pdf"])
        page.fill("#n", "")
        page.click("#make")
        expect(page.locator("#status")).to_have_text("Writing… 8 so far.")
        expect(page.locator(".about").first).to_contain_text("Sea.pdf, page 1")
        page.click("#stop")
        expect(page.locator("#status")).to_have_text("Stopped.")
        permits.release(100)
        for name, file in {"anki": "Sea.apkg", "beir": "Sea.beir.zip", "gift": "Sea.gift"}.items():
            page.select_option("#format", name)
            with page.expect_download() as download:
                page.click("#export")
            assert download.value.suggested_filename == file
        assert download.value.path().read_text().count("::Question") == 8


def test_a_multiple_choice_quiz_is_marked(browser):
    class WithChoices(Parrot):
        def _items(self, text, start, end):
            [item] = super()._items(text, start, end)
            return [item._replace(choices=("oil", text[slice(*item.answer)], "wax"))]

    with serving(WithChoices()) as port, opened(browser, port, 800) as page:
        page.fill("#text", "The keepers burned tallow.\n\nThe rock is made of gneiss.")
        page.click("#make")
        expect(page.locator("#cards .key input").last).to_have_value("gneiss")
        page.click("#take")
        page.get_by_role("radio", name="tallow").check()
        page.get_by_role("radio", name="wax").last.check()
        page.get_by_text("Check my answers").click()
        expect(page.locator("#result")).to_have_text("1 of 2 right")
        expect(page.locator(".wrong")).to_have_text("The answer is: gneiss")
