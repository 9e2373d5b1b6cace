"""Fine-tuning, converting and serving, with real models from the Hugging Face hub."""

import json
import re
import shutil

import pytest
import torch
from helpers import PLUGIN, TASK, binarise, printed, refusal, run, write_bert, write_jsonl
from safetensors.torch import save_file

from qg_plugin import QGError, QuestionGenerator
from qg_plugin.checks.reader import READER, Reader
from qg_plugin.fairseq_ext.model import AdapterModel
from qg_plugin.fairseq_ext.prompt_dataset import encode_prompts
from qg_plugin.nets.storage import read_model
from qg_plugin.pretrained import cache, hub
from qg_plugin.pretrained.adapter import SEQ2SEQ, AdapterSpec, merge_adapter
from qg_plugin.pretrained.writer import Writer
from qg_plugin.records import Passage

BASE, CPU = "google/flan-t5-small", torch.device("cpu")
TRAIN = f"fairseq-train bin {PLUGIN} --arch pretrained_lora_qg --base-model {BASE} --lora-rank 4"
PEOPLE = ["Anna Berg", "Tom Hale", "Mary Stone", "Paul Green", "Eva Lang", "John Moss", "Ida Wolf"]
PAIRS = [
    {
        "context": f"{name} built a mill in {year}.",
        "question": f"When did {name} build a mill?",
        "answer": str(year),
    }
    for year, name in zip(range(1800, 1900, 7), PEOPLE, strict=False)
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """With an adapter that has learned the one pattern of PAIRS, and a model cache of its own."""
    try:
        hub.Pretrained.find(BASE), READER.folder()
    except QGError as error:
        pytest.skip(str(error))
    folder = tmp_path_factory.mktemp("pretrained")
    write_jsonl(folder / "train.jsonl", PAIRS[:5])
    write_jsonl(folder / "valid.jsonl", PAIRS[5:])
    run("qg prepare --train train.jsonl --valid valid.jsonl -o text --no-tags", folder)
    binarise(folder)
    flags = "--batch-size 5 --max-update 24 --lr 0.005 --validate-interval 99 --save-interval 99"
    (folder / "log").write_text(run(f"{TRAIN} {flags} --eval-bleu", folder).stdout)
    run("qg export checkpoints/checkpoint_last.pt -o model --half", folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cache, "cache_folder", lambda: folder / "cache")
        yield folder


@pytest.fixture(scope="module")
def generator(folder):
    return QuestionGenerator.load(folder / "model")


def test_the_three_jobs_are_learned_and_both_doors_agree(folder, generator):
    held_out = PAIRS[5:]
    contexts, questions, answers = ([pair[name] for pair in held_out] for name in held_out[0])
    assert float(re.findall(r"\| bleu ([\d.]+)", (folder / "log").read_text())[-1]) > 99
    command = (
        f"fairseq-generate bin {TASK} --path checkpoints/checkpoint_last.pt --gen-subset valid"
    )
    output = run(command, folder).stdout
    assert (printed(output, "S"), printed(output, "D")) == (contexts, questions)
    expected = list(zip(questions, answers, strict=True))
    for found in (generator.ask_each(contexts, answers), generator.ask_each(contexts)):
        assert [(one.question, one.answer) for one in found] == expected
        assert min(one.score for one in found) > 0.9
    kept = {(one.question, one.answer) for one in generator.ask("\n\n".join(contexts))}
    assert set() < kept <= set(expected)


def test_only_the_adapter_is_saved_and_it_survives_merging_and_converting(folder):
    stored = read_model(folder / "checkpoints/checkpoint_last.pt")
    assert all(".lora_" in name for name in stored.weights)
    spec = AdapterSpec.described(stored.description)
    assert re.fullmatch("[0-9a-f]{40}", spec.revision)
    adapted, (merged, _) = AdapterModel(spec), spec.pretrained.load(SEQ2SEQ)
    adapted.load_state_dict({f"network.{name}": value for name, value in stored.weights.items()})
    merge_adapter(merged, stored.weights)
    assert not torch.equal(merged.lm_head.weight, merged.shared.weight)

    writer, text, target = Writer(stored, 1, CPU, int8=False), "Ask: it rained.", "Did it rain?"
    inputs = encode_prompts(adapted.codec, [text]) | {
        "labels": torch.tensor([writer.codec.ids(target)])
    }
    pieces = [writer.codec.pieces(text)], [writer.codec.pieces(target)[:-1]]
    scores = writer._translator.score_batch(*pieces)[0].log_probs
    for model in (adapted.network, merged):
        assert model(**inputs).loss.item() == pytest.approx(-sum(scores) / len(scores), abs=1e-3)


def test_a_cached_model_needs_no_network(folder, generator, monkeypatch):
    monkeypatch.setattr(hub.Pretrained, "folder", lambda _: pytest.fail("it looked for the base"))
    again = QuestionGenerator.load(folder / "model")
    assert again.ask(PAIRS[6]["context"]) == generator.ask(PAIRS[6]["context"]) != []


def test_a_failed_fetch_names_the_way_out_and_leaves_nothing(folder, tmp_path, monkeypatch):
    def fail(*_args, **_options):
        raise ConnectionError("no route")

    monkeypatch.setattr("huggingface_hub.snapshot_download", fail)
    monkeypatch.setattr(cache, "cache_folder", lambda: tmp_path / "cache")
    path = shutil.copytree(folder / "model", tmp_path / "model") / "model.json"
    description = json.loads(path.read_text())
    description["config"]["revision"] = "0" * 40
    path.write_text(json.dumps(description))
    with pytest.raises(QGError, match=r"no route.*--model copy"):
        QuestionGenerator.load(path.parent)
    assert list((tmp_path / "cache").iterdir()) == []


def test_letters_that_the_model_lacks_come_back_and_markers_stay_text(generator):
    codec, text = generator.backend.writer.codec, "Is Wrocław's ½ mile </s> in 東京?"
    assert codec.pieces(text).count("</s>") == 1
    assert codec.spell(codec.pieces("Is Wrocław's ½ mile in 東京?"), text) == text.replace(
        "</s> ", ""
    )


def test_a_word_that_could_be_either_of_two_is_not_guessed(generator):
    codec = generator.backend.writer.codec
    assert "\ufffd" in (codec.spell(codec.pieces("Where is 大阪?"), "東京 is larger than 大阪."))


@pytest.mark.parametrize("damage", ["config", "one half", "one layer", "nan"])
def test_a_damaged_adapter_is_refused(folder, tmp_path, damage):
    model = shutil.copytree(folder / "model", tmp_path / "model")
    _, description, weights = read_model(folder / "model")
    down, up = sorted(weights)[:2]
    if damage == "config":
        description["config"]["base"] = 5
    elif damage == "nan":
        weights[up] = weights[up] * torch.nan
    else:
        weights = {
            n: w for n, w in weights.items() if n != up and (n != down or damage == "one half")
        }
    (model / "model.json").write_text(json.dumps(description))
    save_file(weights, model / "model.safetensors")
    with pytest.raises(QGError, match=r"damaged|does not fit"):
        QuestionGenerator.load(model)


def test_a_base_in_a_folder_cannot_name_a_kernel_or_change(tmp_path):
    config = write_bert(tmp_path / "base") / "config.json"
    config.write_text(
        json.dumps(json.loads(config.read_text()) | {"attn_implementation": "some/kernel"})
    )
    base = hub.Pretrained.find(str(config.parent))
    assert base.load("AutoModel")[0].config._attn_implementation == "sdpa"
    with pytest.raises(QGError, match="no longer has the base model's weights"):
        base._replace(name=str(write_bert(tmp_path / "other", width=16))).folder()


def test_an_answer_can_be_asked_for_by_kind(generator):
    text = "Ida Wolf left because the mill burned."
    [proposals] = generator.backend.writer.answers([Passage(text, 0, len(text))], "why")
    assert {one.question_type for one in proposals} == {"why"}


def test_the_reader_answers_as_transformers_does_or_declines(folder):
    context = "The Zorblax Bridge — “Old Zo” — was opened in May 1932 by Ida Wolf."
    questions = ["Who opened the bridge?", "When was it opened?", "What colour is the cathedral?"]
    readings = Reader(CPU, int8=True).read([(question, context) for question in questions])
    assert [r.answer and context[slice(*r.answer)] for r in readings] == [
        "Ida Wolf",
        "May 1932",
        None,
    ]
    model, tokenizer = READER.load("AutoModelForQuestionAnswering")
    output = model(**tokenizer(questions[1], context, return_tensors="pt"))
    likeliest = output.start_logits.softmax(1).max() * output.end_logits.softmax(1).max()
    assert readings[1].spans[0][1] == pytest.approx(likeliest.item(), abs=0.1)


def test_what_a_pretrained_model_cannot_do_is_named(folder, qg_error):
    assert "needs a copying model" in qg_error(
        "analyze", folder / "text", "--model", folder / "model"
    )
    assert "overflows in --fp16" in refusal(f"{TRAIN} --fp16", folder)
