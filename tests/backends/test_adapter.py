"""Prompts, flaws, and the pipeline that over-generates and checks, with scripted models."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qg_plugin import QGError, QuestionGenerator
from qg_plugin.backends.adapter import AdapterBackend
from qg_plugin.checks.checker import ReaderChecker
from qg_plugin.checks.reader import ReaderAnswer
from qg_plugin.fairseq_ext.dataset import _cut
from qg_plugin.fairseq_ext.lexicon import Lexicon
from qg_plugin.pretrained import prompts
from qg_plugin.pretrained.writer import Completion, Proposal
from qg_plugin.records import Item, Passage, Record
from qg_plugin.text.answers import overlap_f1
from qg_plugin.text.questions import question_type

TEXT = "Marie Curie was born in Warsaw in 1867. She left because women could not study there."


def span(text, part):
    return text.index(part), text.index(part) + len(part)


def test_the_prompts_are_those_that_saved_adapters_were_trained_on():
    passage = Passage(f"A life.\n{TEXT}", 8, 47)
    after = "]] She left because women could not study there."
    assert prompts.question_prompt(passage, span(passage.paragraph, "Warsaw")) == (
        'Write a question whose answer is "Warsaw": A life. '
        f"[[ Marie Curie was born in ** Warsaw ** in 1867. {after}"
    )
    assert prompts.question_prompt(passage, None) == (
        f"Write a question about the marked sentence: A life. [[ {TEXT[:39]} {after}"
    )
    assert prompts.answer_prompt(passage) == f"Pick an answer to ask for: {TEXT[:39]}"
    assert prompts.read_answer_target(prompts.answer_target("when", "at 9:30")) == (
        "when",
        "at 9:30",
    )


@given(st.integers(0, 9000), st.integers(10, 9000), st.floats(0, 1))
def test_a_prompt_is_bounded_and_holds_its_answer(before, length, where):
    place = before + int(where * (length - 6))
    text = ("word " * 4000)[:place] + "ANSWER" + "word " * 4000
    prompt = prompts.question_prompt(Passage(text, before, before + length), (place, place + 6))
    assert "** ANSWER **" in prompt
    assert len(prompt) < 2300


@pytest.mark.parametrize(
    ("question", "kind"),
    [
        ("In which year did it end?", "what"),
        ("To whom was it sold?", "who"),
        ("How long is the Nile?", "how many"),
        ("How do bees find flowers?", "how"),
        ("Name the somehow lost city.", "other"),
    ],
)
def test_the_kind_of_a_question(question, kind):
    assert question_type(question) == kind


def test_the_score_is_the_f1_to_expect_of_the_reader():
    reading = ReaderAnswer(TEXT, [(span(TEXT, "Marie Curie"), 0.6), (span(TEXT, "Curie"), 0.3)])
    assert overlap_f1("The Curie", "Marie Curie.") == pytest.approx(2 / 3)
    assert reading.agreement("Marie Curie") == pytest.approx(0.6 + 0.3 * 2 / 3)
    assert reading.answer == span(TEXT, "Marie Curie")
    assert ReaderAnswer(TEXT, [(span(TEXT, "Curie"), 0.3)]).answer is None


class Scripted:
    """A writer and a reader: each answer, its question, and what the reader makes of that."""

    SCRIPT = (
        ("Warsaw", "Where was Marie Curie born?", "Warsaw", 0.9),
        ("Warsaw in 1867", "Where and when was Curie born?", "Warsaw in 1867", 1.0),
        ("1867", "When was Marie Curie born?", "1867", 0.95),
        ("Marie Curie", "Who founded Warsaw in 1867?", "Marie Curie", 0.1),
        ("women", "Whom did she want to help?", "women", 0.99),
        ("study", "What could women in Warsaw not do?", "left", 0.99),
        (
            "women could not study there",
            "Why did Curie leave Warsaw?",
            "women could not study there",
            0.86,
        ),
    )

    def answers(self, passages, kind=None):
        listed = self.SCRIPT[-1:] if kind else self.SCRIPT[:-1]
        return [
            [Proposal(span(p.paragraph, a), kind or "what") for a, *_ in listed if a in p.sentence]
            for p in passages
        ]

    def questions(self, asked, openings=None):
        by_answer = {answer: question for answer, question, *_ in self.SCRIPT}
        answers = [p.paragraph[slice(*answer)] if answer else "1867" for p, answer in asked]
        return [Completion(by_answer[answer], -0.4) for answer in answers]

    def can_take(self, context):
        return context.count("7") < 300

    def read(self, pairs):
        found = {question: rest for _, question, *rest in self.SCRIPT}
        return [
            ReaderAnswer(
                context, [(span(context, found[q][0]), found[q][1])] if "Curie" in context else []
            )
            for q, context in pairs
        ]


def generator_with(script):
    backend = AdapterBackend(None)
    backend.writer, backend.checker = script, ReaderChecker(script)
    return QuestionGenerator(backend)


@pytest.fixture
def generator():
    return generator_with(Scripted())


def test_a_document_keeps_only_the_pairs_that_pass(generator, caplog):
    kept = generator.ask(f"A Life\n\n{TEXT}")
    assert [(one.answer, one.score, one.context) for one in kept] == [
        ("Warsaw", 0.9, TEXT),
        ("1867", 0.95, TEXT),
        ("women could not study there", 0.86, TEXT),
    ]
    assert [one.answer for one in generator.ask(TEXT, n=1)] == ["women could not study there"]
    assert len(generator.ask(TEXT, n=9)) == 3
    assert "only 3 of 9 questions; no more passed" in caplog.text
    assert generator.ask("The bridge over the river was painted red.") == []
    assert "no question passed the checks" in caplog.text


def test_an_answer_takes_the_readers_ends_if_it_is_the_same_answer():
    class Short(Scripted):
        SCRIPT = (("Curie", "Who was born in Warsaw?", "Marie Curie", 0.9),) * 2

    [kept] = generator_with(Short()).ask(TEXT)
    assert (kept.answer, kept.answer_start, kept.score) == ("Marie Curie", 0, 0.9)


def test_a_long_paragraph_gives_a_short_context_that_holds_the_answer(generator):
    filler = "Rain fell on the hills all day. " * 200
    kept = generator.ask(filler + TEXT + " " + filler)
    assert len(kept) == 3
    for one in kept:
        assert len(one.context) < 900
        assert one.context[one.answer_start :].startswith(one.answer)


def test_a_paragraph_that_the_reader_cannot_take_is_narrowed_to_the_sentence(generator):
    kept = generator.ask(f"Lots: {'7' * 350}. {TEXT}")
    assert kept[0].context == TEXT[:39]


def test_an_answer_without_an_offset_is_the_one_in_the_given_sentence():
    record = Record(
        "here", "A opened in 1932. B shut in 1932.", answer="1932", sentence="B shut in 1932."
    )
    assert record.answer_span == (28, 32)


@pytest.mark.parametrize(
    ("line", "marked"),
    [
        ("<answer:0> a <sentence> b </answer:0> c </sentence> d", "b"),
        ("a <sentence> b <answer:0> c </sentence> d </answer:0> e", "c"),
        ("<answer:0> a </answer:0> <sentence> b c </sentence> d", ""),
    ],
)
@pytest.mark.parametrize("window", [0, 9])
def test_only_an_answers_words_inside_the_sentence_are_marked(line, marked, window):
    lexicon = Lexicon()
    ids = [lexicon.add_symbol(s if "<" in s else f"_|{s}||") for s in line.split()] + [
        lexicon.eos()
    ]
    markers = {index for index, symbol in enumerate(lexicon.symbols) if "|" not in symbol}
    kept = _cut(ids, lexicon.sentence_span(ids), markers, window, with_answer=True)
    assert "".join(token.text for token in lexicon.tokens(kept) if token.in_answer) == marked


def test_given_answers_are_all_scored_and_missing_ones_are_the_readers(generator):
    contexts = [TEXT, TEXT, f"  {TEXT}", "", "Nobody was born."]
    found = generator.ask_each(contexts, ["Warsaw", "Marie Curie", "", "", ""])
    assert [(one.answer, one.answer_start, one.score) for one in found] == [
        ("Warsaw", 24, 0.9),
        ("Marie Curie", 0, 0.1),
        ("1867", 36, 0.95),
        (None, None, None),
        (None, None, 0),
    ]
    assert [one.context for one in found] == contexts
    with pytest.raises(QGError, match="5 contexts, but 1 answers"):
        generator.ask_each(contexts, ["Warsaw"])


def test_the_checks_take_questions_that_no_backend_wrote():
    whole = Passage(TEXT, 0, len(TEXT))
    items = [
        Item(whole, "Where was Marie Curie born?", reworded_answer="warsaw"),
        Item(whole, "Where was Marie Curie born?", reworded_answer="Paris"),
        Item(whole, "Whom did she want to help?", span(TEXT, "women")),
    ]
    assert [(one.score, one.flaw) for one in ReaderChecker(Scripted()).check(items)] == [
        (0.9, None),
        (0, "the reader disagrees"),
        (None, "cannot stand alone"),
    ]


@pytest.mark.parametrize(
    ("question", "flaw"),
    [
        ("Where was Marie Curie born?", "gives a proposal or an opinion as fact"),
        ("Where did Lee believe that Marie Curie was born?", None),
    ],
)
def test_an_opinion_keeps_its_owner(question, flaw):
    class Reader(Scripted):
        SCRIPT = (("Warsaw", question, "Warsaw", 0.9),)

    text = f"Lee believed that {TEXT}"
    item = Item(Passage(text, 0, len(text)), question, span(text, "Warsaw"))
    assert ReaderChecker(Reader()).check([item])[0].flaw == flaw
