"""The plugin, through fairseq's real commands."""

import json
import math
import re
import subprocess
import time

import pytest
import torch
from helpers import (
    PLUGIN,
    ROOT,
    TASK,
    TINY,
    TINY_LSTM,
    binarise,
    printed,
    refusal,
    run,
    start,
    toy_pairs,
    write_jsonl,
)

from qg_plugin import QuestionGenerator
from qg_plugin.search.settings import SearchSettings

PAPER, LITE = ARCHITECTURES = ["transformer_copy_qg", "transformer_lite_qg"]
ACNN, SMALL_ACNN = "acnn_lstm", "acnn_lstm_small"
HELD_OUT = toy_pairs(40, seed=2)
CONTEXTS = [pair["context"] for pair in HELD_OUT]
REFERENCES = [pair["question"] for pair in HELD_OUT]


def weights(path):
    return torch.load(path, weights_only=True)["model"]


def right(questions):
    return sum(ours == theirs for ours, theirs in zip(questions, REFERENCES, strict=True))


@pytest.mark.parametrize("arch", [*ARCHITECTURES, ACNN])
def test_the_toy_task_is_learned_and_every_interface_agrees(toy, trained, arch):
    checkpoint = trained(arch)
    output = run(f"fairseq-generate bin {TASK} --path {checkpoint}", toy).stdout
    questions = printed(output, "D")
    assert right(questions) >= 38
    assert (printed(output, "S"), printed(output, "T")) == (CONTEXTS, REFERENCES)

    (toy / "out.txt").write_text(output)
    assert json.loads(run("qg score out.txt --json", toy).stdout)["bleu4"] > 95

    lines = "\n".join([*CONTEXTS, "", "word " * 2000]) + "\n"
    command = f"fairseq-interactive bin {TASK} --path {checkpoint} --buffer-size 16 --batch-size 7"
    interactive = run(command, toy, lines)
    assert "cut to 256 tokens" in interactive.stderr + interactive.stdout
    run(f"qg export {checkpoint} -o {arch}-model", toy)
    asked = run(f"qg ask --lines --model {arch}-model", toy, lines).stdout.splitlines()
    assert asked == printed(interactive.stdout, "D")
    assert asked[:-1] == [*questions, ""]
    generator = QuestionGenerator.load(checkpoint)
    assert [generator.ask_each([context])[0].question for context in CONTEXTS] == questions


def test_the_best_checkpoint_is_chosen_by_bleu_and_loads_safely(toy, trained):
    state = torch.load(trained(LITE), weights_only=True)
    scores = re.findall(r"\| valid \|.*?\| bleu ([\d.]+)", (toy / f"{LITE}.log").read_text())
    assert state["extra_state"]["best"] == max(map(float, scores)) > 95


@pytest.mark.parametrize(
    "flags", ["--nbest 3", "--beam 2 --unnormalized --min-len 9 --max-len-b 10"]
)
def test_generate_prints_what_it_would_with_stock_search(toy, trained, flags):
    command = f"fairseq-generate bin {TASK} --path {trained(PAPER)} {flags}"
    ours, stock = (run(f"{command} {flag}", toy).stdout for flag in ("--no-int8", "--stock-search"))
    assert printed(ours, "D") == printed(stock, "D") != []
    for pattern in (r"^H-\d+\t(\S+)", r"^P-\d+\t(.*)"):
        found, expected = (
            list(map(float, " ".join(re.findall(pattern, output, re.MULTILINE)).split()))
            for output in (ours, stock)
        )
        assert found == pytest.approx(expected, abs=2e-3)


@pytest.mark.parametrize(
    "flags", [f"--arch {LITE} {TINY}", f"--arch {SMALL_ACNN} {TINY_LSTM} --paragraph-tokens 30"]
)
def test_an_answer_aware_model_asks_for_the_span_that_it_is_given(tmp_path, flags):
    def pairs(count, seed):
        for pair in toy_pairs(count, seed):
            if found := re.fullmatch(
                r"(\w+) founded the city of (\w+) in (\d+)\.", pair["context"]
            ):
                context, (who, city, year) = f"It was a dry land.  {found[0]}", found.groups()
                yield {"context": context, "answer": who, "question": f"Who founded {city}?"}
                yield {"context": context, "answer": year, "question": f"When was {city} founded?"}

    held_out = list(pairs(30, 1))
    write_jsonl(tmp_path / "train.jsonl", pairs(600, 0))
    write_jsonl(tmp_path / "valid.jsonl", held_out)
    run("qg prepare --train train.jsonl --valid valid.jsonl -o text --no-tags", tmp_path)
    binarise(tmp_path)
    run(f"fairseq-train bin {PLUGIN} {flags} --answer-aware --max-epoch 2", tmp_path)
    checkpoint = tmp_path / "checkpoints/checkpoint_last.pt"
    contexts, answers, questions = ([pair[name] for pair in held_out] for name in held_out[0])
    found = QuestionGenerator.load(checkpoint).ask_each(contexts, answers)
    assert [(one.question, one.answer) for one in found] == list(
        zip(questions, answers, strict=True)
    )
    generate = f"fairseq-generate bin {TASK} --path {checkpoint} --gen-subset valid"
    assert printed(run(generate, tmp_path).stdout, "D") == questions
    withheld = printed(run(f"{generate} --withhold-answers", tmp_path).stdout, "D")
    assert withheld[::2] == withheld[1::2]
    assert set(withheld) <= set(questions)


def test_sampling_gives_varied_finished_questions(toy, trained):
    flags = "--sampling --temperature 3 --beam 3 --nbest 3"
    output = run(f"fairseq-generate bin {TASK} --path {trained(PAPER)} {flags}", toy).stdout
    samples = printed(output, "D")
    assert len(samples) == 3 * len(CONTEXTS)
    assert len(set(samples)) > 2 * len(CONTEXTS)
    assert not re.search(r"(?i)<unk>|[A-Z]_\d", " ".join(samples))


def test_diverse_beam_search_works(toy, trained):
    flags = "--beam 4 --nbest 4 --diverse-beam-groups 2"
    output = run(f"fairseq-generate bin {TASK} --path {trained(LITE)} {flags}", toy).stdout
    assert right(printed(output, "D")[::4]) >= 38


def test_an_ensemble_gives_an_n_best_list_and_scores_references(toy, trained):
    last = trained(LITE).with_name("checkpoint_last.pt")
    command = f"fairseq-generate bin {TASK} --path {trained(LITE)}:{last}"
    searched = run(f"{command} --nbest 2", toy).stdout
    best = printed(searched, "D")[::2]
    assert right(best) >= 38
    assert set(best).isdisjoint(printed(searched, "D")[1::2])
    scored = run(f"{command} --score-reference", toy).stdout
    assert printed(scored, "D") == REFERENCES
    for reference, question, by_search, by_scorer in zip(
        REFERENCES, best, printed(searched, "P")[::2], printed(scored, "P"), strict=True
    ):
        if question == reference:
            expected = list(map(float, by_search.split()))
            expected[-2] += SearchSettings.question_mark_penalty / math.log(2)
            assert list(map(float, by_scorer.split())) == pytest.approx(expected, abs=1e-3)


def test_a_killed_run_resumes_and_ends_as_an_unbroken_one(toy):
    command = (
        f"fairseq-train bin {PLUGIN} --arch {LITE} {TINY} --max-epoch 3 --save-interval-updates 40"
    )
    run(f"{command} --save-dir unbroken", toy)
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with start(f"{command} --save-dir killed", toy, **quiet) as process:
        while process.poll() is None and not (toy / "killed/checkpoint_2_120.pt").exists():
            time.sleep(0.01)
        process.kill()
    assert "Loaded checkpoint" in run(f"{command} --save-dir killed", toy).stdout
    resumed, unbroken = (
        weights(toy / name / "checkpoint_last.pt") for name in ("killed", "unbroken")
    )
    torch.testing.assert_close(resumed, unbroken)
    assert "embed_dim=48, not 32" in refusal(f"{command} --save-dir killed --embed-dim 32", toy)


def test_fine_tuning_on_other_data_keeps_the_vocabulary(tmp_path, trained):
    write_jsonl(
        tmp_path / "t.jsonl", [{"context": "Bees make honey.", "question": "What do bees do?"}]
    )
    write_jsonl(tmp_path / "odd.jsonl", [{"context": "", "question": ""}, HELD_OUT[0]])
    run("qg prepare --train t.jsonl --valid odd.jsonl --test odd.jsonl -o text --no-tags", tmp_path)
    binarise(tmp_path)
    flags = f"{TINY} --max-update 2 --finetune-from-model {trained(LITE)}"
    run(f"fairseq-train bin {PLUGIN} --arch {LITE} {flags}", tmp_path)
    tuned = QuestionGenerator.load(tmp_path / "checkpoints/checkpoint_last.pt")
    assert right(record.question for record in tuned.ask_each(CONTEXTS)) >= 38
    generate = f"fairseq-generate bin {TASK} --path"
    output = run(f"{generate} checkpoints/checkpoint_last.pt", tmp_path).stdout
    assert printed(output, "D") == ["", REFERENCES[0]]
    assert "--no-tags" in refusal(f"{generate} {trained(PAPER)}", tmp_path)


@pytest.mark.parametrize(
    "flags",
    [
        "--fp16 --fp16-init-scale 4 --adam-betas '(0.9, 0.99)'",
        "--cpu-bf16 --no-pos --no-placeholders --max-tokens 200",
        "--no-copying --output-vocab-size 30 --optimizer adam --lr-scheduler inverse_sqrt",
        "--optimizer sgd --lr 0.5",
    ],
)
def test_switches_train_and_decode(toy, tmp_path, flags):
    train = f"fairseq-train bin {PLUGIN} --arch {PAPER} {TINY} --max-update 60 --warmup-updates 10"
    log = run(
        f"{train} {flags} --save-dir {tmp_path} --log-interval 10 --log-format simple", toy
    ).stdout
    losses = list(map(float, re.findall(r" loss=([\d.]+)", log)))
    assert losses[-1] < 0.8 * losses[0]
    half = "--fp16" * ("--fp16" in flags)
    output = run(
        f"fairseq-generate bin {TASK} --path {tmp_path}/checkpoint_last.pt {half}", toy
    ).stdout
    assert len(list(filter(None, printed(output, "D")))) == len(CONTEXTS)


@pytest.mark.parametrize("arch", [*ARCHITECTURES, SMALL_ACNN])
def test_the_hydra_config_trains_what_arch_alone_does(toy, tmp_path, arch):
    run(
        f"fairseq-hydra-train --config-dir {ROOT}/examples --config-name {arch} "
        f"common.user_dir={ROOT}/qg_plugin task.data={toy}/bin "
        f"checkpoint.save_dir={tmp_path}/hydra optimization.max_update=2 "
        "lr_scheduler.warmup_updates=1",
        tmp_path,
    )
    run(f"fairseq-train {toy}/bin {PLUGIN} --arch {arch} --batch-size 128 --max-update 2", tmp_path)
    by_hydra, by_flags = (
        tmp_path / name / "checkpoint_last.pt" for name in ("hydra", "checkpoints")
    )
    torch.testing.assert_close(weights(by_hydra), weights(by_flags))
    assert QuestionGenerator.load(by_hydra).ask_each(CONTEXTS[:1])[0].question


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--sampling", "needs --nbest and --beam"),
        ("--task translation", "needs --task question_generation"),
        ("--path gone.pt", "gone.pt: No such file"),
        ("--path train.jsonl", "not a qg-plugin checkpoint"),
        ("--gen-subset other", "no other split"),
        ("--print-alignment", "--print-alignment is not supported"),
        ("--replace-unk", "--replace-unk is not supported"),
        ("--sampling-topk 5", "need --sampling"),
        ("--min-len 50", "minimum length, 50, is over the maximum"),
        ("--lm-path lm.pt", "--lm-path is not supported"),
    ],
)
def test_generate_refuses_by_name(toy, trained, flags, cause):
    assert cause in refusal(f"fairseq-generate bin {TASK} --path {trained(LITE)} {flags}", toy)


def test_an_ensemble_of_unlike_vocabularies_is_refused(toy, trained):
    command = f"fairseq-generate bin {TASK} --path {trained(LITE)}:{trained(PAPER)}"
    assert "same output vocabulary" in refusal(command, toy)


def test_wrong_training_data_gets_one_line(toy, tmp_path):
    def train(data):
        return refusal(f"fairseq-train {data} {PLUGIN} --arch {LITE}", tmp_path)

    assert "No such file" in train("nowhere")
    run(f"fairseq-preprocess -s src -t tgt --trainpref {toy}/text/valid --destdir own", tmp_path)
    assert "--srcdict" in train("own")
    for side in ("src", "tgt"):
        (tmp_path / f"none.{side}").touch()
    flags = f"--trainpref none --srcdict {toy}/text/dict.txt --joined-dictionary --destdir empty"
    run(f"fairseq-preprocess -s src -t tgt {flags}", tmp_path, check=False)
    assert "the train split is empty" in train("empty")
