"""Frozen encoders, their cache, and fetching the official files."""

import json
import shutil
import zipfile

import fetch_vectors
import h5py
import pytest
import torch
from helpers import write_bert, write_elmo

from qg_plugin.errors import QGError
from qg_plugin.nets.contextual import ContextualEncoder
from qg_plugin.nets.contextual.elmo import Elmo
from qg_plugin.nets.contextual.hugging_face import HuggingFaceEncoder
from qg_plugin.text.tokens import tokenize

CPU = torch.device("cpu")
TEXTS = [
    "The cat sat .",
    "",
    "Zoë's [SEP] \u200b rivers ran " + "x" * 90,
    "ab " * 60,
    "The cat sat .",
]
SENTENCES = list(map(tokenize, TEXTS))
each_encoder = pytest.mark.parametrize("write", [write_elmo, write_bert])


def test_elmo_gives_its_reference_outputs(real_data):
    folder = real_data / "elmo"
    elmo = Elmo(folder)
    lists = json.loads((folder / "sentences.json").read_text())
    firsts = elmo([sentences[0].split() for sentences in lists])
    for number, sentences in enumerate(lists):
        states = {}
        with h5py.File(folder / f"lm_embeddings_{number}.hdf5") as reference:
            for index, sentence in enumerate(sentences):
                expected = torch.cat(list(torch.tensor(reference[str(index)][()])), dim=-1)
                [layers] = elmo([sentence.split()], states)
                torch.testing.assert_close(layers[:, -1], expected, atol=1e-5, rtol=1e-4)
                if index == 0:
                    torch.testing.assert_close(firsts[number], layers)


@torch.no_grad()
def test_a_word_gets_the_mean_of_its_pieces(tmp_path):
    encoder = HuggingFaceEncoder(str(write_bert(tmp_path))).eval()
    ids = encoder.tokenizer("a bcd ef", return_tensors="pt").input_ids
    top = encoder.model(ids).last_hidden_state[0]
    expected = torch.stack([top[1], top[2:5].mean(0), top[5:7].mean(0)])
    torch.testing.assert_close(encoder([["z"] * 99, ["a", "bcd", "ef"]])[1][:, -1], expected)


@each_encoder
def test_a_sentence_gets_the_same_vectors_alone_as_in_a_batch(tmp_path, write):
    encoder = ContextualEncoder.open(str(write(tmp_path)))
    for tokens, batched in zip(SENTENCES, encoder(SENTENCES, CPU), strict=True):
        [alone] = encoder([tokens], CPU)
        torch.testing.assert_close(batched[: len(alone)], alone, atol=4e-3, rtol=0)
        assert not batched[len(tokens) :].any()
    assert encoder(SENTENCES, CPU)[3, 59].any()  # Past the longest that the model takes.


@each_encoder
def test_cached_vectors_need_no_encoder_and_others_need_the_same_one(tmp_path, write):
    folder = write(tmp_path / "encoder")
    first = ContextualEncoder.open(str(folder))
    first.cache_in(tmp_path / "cache")
    expected = first(SENTENCES, CPU)
    assert ContextualEncoder.open(str(folder)).spec == first.spec

    shutil.rmtree(folder)
    second = ContextualEncoder(first.spec)
    second.cache_in(tmp_path / "cache")
    assert torch.equal(second(SENTENCES, CPU), expected)
    with pytest.raises(QGError, match="contextual encoder did not load"):
        second([tokenize("New words")], CPU)
    write(folder, width=12)
    with pytest.raises(QGError, match="other weights, 12 wide against 8"):
        second([tokenize("New words")], CPU)


def test_wrong_files_are_named_with_the_cause(tmp_path):
    folder, other = write_elmo(tmp_path / "elmo"), write_elmo(tmp_path / "wider", width=12)
    shutil.copy(other / "weights.hdf5", folder)
    with pytest.raises(QGError, match=r"weights.hdf5: CNN_proj/W_proj is \(7, 6\), .* \(7, 4\)"):
        ContextualEncoder.open(str(folder))
    (folder / "weights.hdf5").write_text("<html>")
    with pytest.raises(QGError, match=r"weights.hdf5: damaged"):
        ContextualEncoder.open(str(folder))
    (folder / "options.json").write_text("{}")
    with pytest.raises(QGError, match=r"options.json: not ELMo's options; see 'lstm'"):
        ContextualEncoder.open(str(folder))
    with pytest.raises(QGError, match="neither ELMo's folder nor a Hugging Face model"):
        ContextualEncoder.open(str(tmp_path))
    encoder = ContextualEncoder.open(str(other))
    (tmp_path / f"contextual-{encoder.spec.fingerprint}.sqlite").write_text("damaged" * 99)
    with pytest.raises(QGError, match="sqlite: file is not a database; delete"):
        encoder.cache_in(tmp_path)


def test_an_encoder_that_brings_code_is_refused_and_not_run(tmp_path):
    config = {"model_type": "own", "auto_map": {"AutoConfig": "own.C", "AutoModel": "own.M"}}
    (tmp_path / "config.json").write_text(json.dumps(config))
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(QGError, match="custom code"):
        ContextualEncoder.open(str(tmp_path))
    assert not (tmp_path / "ran").exists()


def test_the_official_files_are_fetched_into_loadable_form(tmp_path, monkeypatch):
    host = write_elmo(tmp_path / "host")
    with zipfile.ZipFile(host / "glove.zip", "w") as archive:
        archive.writestr(fetch_vectors.GLOVE_TEXT, "the 1 2\n")
    monkeypatch.setattr(fetch_vectors, "GLOVE", (host / "glove.zip").as_uri())
    monkeypatch.setattr(fetch_vectors, "ELMO", f"{host.as_uri()}/")
    assert fetch_vectors.fetch_glove(tmp_path / "data").read_text() == "the 1 2\n"
    assert Elmo(fetch_vectors.fetch_elmo(tmp_path / "data")).width == 8
    (host / "glove.zip").unlink()
    with pytest.raises(QGError, match=r"fetching .* failed"):
        fetch_vectors.fetch_glove(tmp_path / "other")
    assert not (tmp_path / "other").exists()
