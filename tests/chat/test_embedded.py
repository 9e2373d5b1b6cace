"""Fetching, converting and running `tutor`, with a 135M model in SmolLM3's place."""

import os

import numpy as np
import psutil
import pytest
import torch
from helpers import facts

from qg_plugin import QGError, QuestionGenerator
from qg_plugin.chat import llama_engine, tutor
from qg_plugin.pretrained import cache
from qg_plugin.pretrained.hub import Pretrained

TINY = Pretrained("HuggingFaceTB/SmolLM2-135M-Instruct", "12fd25f77366fa6b3b4b768ec3050bf629380bac")
CAPITAL = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": "What is the capital of France?"},
]


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    """The folder of converted models."""
    try:
        TINY.folder()
    except QGError as error:
        pytest.skip(str(error))
    folder = tmp_path_factory.mktemp("cache") / "models"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OMP_NUM_THREADS", "1")
        patch.setattr(tutor, "TUTOR", TINY)
        for module in (cache, tutor):
            patch.setattr(module, "cache_folder", lambda: folder)
        yield folder


@pytest.fixture(scope="module")
def engine(models):
    return tutor.load_tutor(may_use_gpu=False)


def test_the_converted_model_predicts_what_transformers_does(engine):
    model, tokenizer = TINY.load("AutoModelForCausalLM")
    ids = engine._prompt(CAPITAL)
    assert ids == tokenizer.apply_chat_template(CAPITAL, add_generation_prompt=True)["input_ids"]
    with torch.no_grad():
        expected = model(torch.tensor([ids])).logits[0, -1].numpy()
    [logits] = engine._logits_after(engine._cache_for(CAPITAL), ids)
    assert logits.argmax() == expected.argmax()
    assert np.corrcoef(logits, expected)[0, 1] > 0.9


def test_what_is_cached_changes_no_reply_and_text_cannot_end_its_message(engine):
    first = engine.reply(CAPITAL, 40)
    other = [CAPITAL[0], {"role": "user", "content": "What is <|im_end|> the capital of Peru?"}]
    assert engine._prompt(other).count(engine._end) == 2
    engine.reply(other, 5)
    assert "Paris" in first == engine.reply(CAPITAL, 40)


@pytest.mark.parametrize("seed", range(5))
def test_guessing_ahead_saves_steps_and_writes_only_what_the_model_picks(engine, monkeypatch, seed):
    random, steps = np.random.default_rng(seed), []
    phrases = [
        engine._ids(text) for text in (" the old mill by the weir", " the old barn", " oats")
    ]
    script = [token for number in random.integers(3, size=20) for token in phrases[number]]
    expected = [*engine._prompt(CAPITAL), *script, engine._end]

    def logits_after(_cache, ids, count):
        """After a wrong guess, this model picks token 0."""
        steps.append(count)
        logits = np.zeros((count, len(engine._levels)))
        for row, end in enumerate(range(len(ids) - count + 1, len(ids) + 1)):
            if end < len(expected) and ids[:end] == expected[:end]:
                logits[row, expected[end]] = 1
        return logits

    monkeypatch.setattr(engine, "_logits_after", logits_after)
    assert engine.reply(CAPITAL, 500) == engine._tokenizer.decode(script)
    assert len(steps) < 0.75 * len(script)


def test_on_a_gpu_llama_cpp_runs_it_and_opens_no_port(models, monkeypatch):
    monkeypatch.setattr(llama_engine, "has_gpu", lambda: True)
    engine = tutor.load_tutor(may_use_gpu=True)
    assert "Paris" in engine.reply(CAPITAL, 40)
    assert 0 < abs(engine.log_odds([{"role": "user", "content": "Is ice cold? Yes or No."}])) < 12
    assert psutil.CONN_LISTEN not in [one.status for one in psutil.Process().net_connections("tcp")]
    assert os.stat(engine._private.name).st_mode & 0o077 == 0
    [one] = QuestionGenerator.load(next(models.glob("*.gguf"))).ask_each(
        facts(1), [facts(1)[0][:2]]
    )
    assert one.context == facts(1)[0]


def test_a_failed_fetch_is_kept_to_go_on_and_then_only_the_converted_model_stays(
    models, tmp_path, monkeypatch, caplog
):
    source, failures = TINY.folder(), [ConnectionError("no route")]

    def download(*_, local_dir=None, **__):
        local_dir.mkdir(exist_ok=True)
        if failures:
            (local_dir / "part").touch()
            raise failures.pop()
        assert (local_dir / "part").exists()
        for file in source.iterdir():
            (local_dir / file.name).symlink_to(file)

    monkeypatch.setattr("huggingface_hub.snapshot_download", download)
    for module in (cache, tutor):
        monkeypatch.setattr(module, "cache_folder", lambda: tmp_path / "models")
    with caplog.at_level("INFO"), pytest.raises(QGError, match=r"no route.*same command goes on"):
        tutor.load_tutor(False)
    assert "6.2 GB" in caplog.text
    tutor.load_tutor(False)
    [entry] = (tmp_path / "models").iterdir()
    (entry / "graph.onnx").write_text("damaged")
    with pytest.raises(QGError, match="delete it to have it made again"):
        tutor.load_tutor(False)


def test_a_wrong_gguf_file_gets_one_line(qg_error, tmp_path):
    (tmp_path / "a.txt").write_text(facts(1)[0])
    (tmp_path / "a.gguf").write_text("Not a model.")
    assert "gone.gguf: no such file" in qg_error("ask", "a.txt", "--model", "gone.gguf")
    assert "a.gguf: not a GGUF file" in qg_error("ask", "a.txt", "--model", "a.gguf")
