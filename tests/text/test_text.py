import pytest
from hypothesis import given
from hypothesis import strategies as st

from qg_plugin.text import tokens as tokens_module
from qg_plugin.text.encoding import encode_question, encode_source
from qg_plugin.text.keys import is_function_word, keys, placeholders
from qg_plugin.text.restore import restore
from qg_plugin.text.sentences import split_sentences
from qg_plugin.text.tagging import tag_texts
from qg_plugin.text.tokens import join, offsets, tokenize
from qg_plugin.text.vocabulary import UNK, VocabularyConfig, build_vocabulary

COMMON = """what who when where did is was of the a in does how much many cost say ? ' 's ’s " ( )
    - $ % , n't can plants need light new city us make"""


def vocabulary_of(text=COMMON, **switches):
    question = tokenize(f"x {text} English")
    return build_vocabulary(VocabularyConfig(**switches), [([], [question])])


def rewritten(source_tokens, question, vocabulary):
    source = encode_source(vocabulary, source_tokens)
    ids = encode_question(vocabulary, source, tokenize(question))
    assert UNK not in ids
    return join(restore(vocabulary, source, ids))


@given(st.text())
def test_tokens_join_to_the_text_and_know_their_offsets(text):
    tokens = tokenize(text)
    assert join(tokens) == text.rstrip()
    assert [text[start:end] for start, end in offsets(tokens)] == [token.text for token in tokens]


@given(st.text(st.sampled_from('Ab1 .?"\n[]')))
def test_sentences_join_to_the_text_and_keep_its_tokens(text):
    sentences = split_sentences(text)
    assert "".join(sentences) == text.rstrip()
    assert [token for sentence in sentences for token in tokenize(sentence)] == tokenize(text)


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. J. Smith joined the U.S. Army in c. 1900.", " He left."],
        ["She moved to the U.S.", " The trip took 3.5 days."],
        ['He said "Stop."', ' "Why?" she asked.'],
        ["Lin et al. (2007) saw it at 55°N.", " Few did."],
        ["It is so.[citation needed]", " Few agree."],
        ["all in lower case, e.g. this.", " it still splits."],
        ["A heading", "\n\nA wrapped\nline."],
    ],
)
def test_sentence_boundaries(sentences):
    assert split_sentences("".join(sentences)) == sentences


def test_placeholders_as_in_the_paper():
    (tokens,) = tag_texts(["Thomas Edison was born in 1856."])
    assert " ".join(keys(tokens, placeholders(tokens))) == "PERSON_1 PERSON_2 was born in DATE_1 ."


def test_function_words_inside_entities_stay_words():
    (tokens,) = tag_texts(["She moved to the United States."])
    assert placeholders(tokens) == {"united": "GPE_1", "states": "GPE_2"}


def test_placeholders_are_restored_without_copying():
    source, question = tag_texts(
        ["Thomas Edison was born in 1856.", "When was Thomas Edison born?"]
    )
    vocabulary = build_vocabulary(VocabularyConfig(copying=False), [(source, [question])])
    assert "edison" not in vocabulary.words
    (other,) = tag_texts(["Marie Curie was born in 1867."])
    assert (
        rewritten(other, "when was marie curie born ?", vocabulary) == "When was Marie Curie born?"
    )


def test_output_words_are_those_that_cannot_be_copied():
    pair = tokenize("cats cats chase mice"), [tokenize("what do cats chase"), tokenize("what cats")]
    copying, plain = (
        build_vocabulary(VocabularyConfig(output_vocab_size=6, copying=copy), [pair]).words[4:6]
        for copy in (True, False)
    )
    assert copying == ["what", "do"]
    assert plain == ["cats", "what"]


@pytest.mark.parametrize(
    ("source", "question"),
    [
        ("The iPhone 4S cost $199.", "How much did the iPhone 4S cost?"),
        ("Plants need light.", "What did plants need?"),
        ("Beyoncé’s album sold well.", "What was Beyoncé’s album?"),
        ("New York is a big city.", "What is New York?"),
        ("He read The Times in the US.", "Who read The Times in the US?"),
        ("Doctor Who began in 1963.", "Who was in Doctor Who?"),
        ("Stars In Battledress toured.", "What was toured in?"),
        ("A well-known (rare) bird - the kea.", "What is a well-known (rare) bird?"),
        ("They sang Yesterday loudly.", 'Who sang "Yesterday" in English?'),
        ("He coined 'big bang' too.", "What is 'big bang'?"),
        ('Leo-Light sang "Light" there.', "Who is Leo-Light?"),
        ('They sang "Light" there.', 'Who sang "Light"?'),
        ("It was in The Times of 1900.", "What was in the city?"),
        ("Tesla won 5 % of 20 dollars.", "What is Tesla's $20?"),
    ],
)
def test_case_and_spacing_are_restored(source, question):
    spaced = " ".join(token.text.lower() for token in tokenize(question))
    assert rewritten(tokenize(source), spaced, vocabulary_of()) == question


def test_a_quote_with_no_partner_is_left_out():
    source = tokenize('They sang "Big Bang" there.')
    assert (
        rewritten(source, 'who sang big bang " there ?', vocabulary_of())
        == "Who sang Big Bang there?"
    )


@given(st.lists(st.text("bqxzQXZé19", min_size=1).map("Zq".__add__), min_size=1), st.data())
def test_a_copied_run_comes_back_as_it_stood(words, data):
    gaps = data.draw(st.lists(st.sampled_from([" ", ", ", "-", " (", ") "]), min_size=len(words)))
    text = "".join(gap + word for gap, word in zip(["", *gaps], words[:20], strict=False))
    assert rewritten(tokenize(text), text.lower(), vocabulary_of()) == text


def test_only_stock_names_can_be_generated_when_names_are_off():
    questions = [tokenize(f"what does Acme do {ending}") for ending in ["in Oslo", "in 1999"]]
    examples = [([], questions + [tokenize("what does Acme do")] * 100)]
    vocabulary = build_vocabulary(VocabularyConfig(generate_names=False), examples)
    assert set(vocabulary.words[4 : vocabulary.output_size]) == {"what", "does", "acme", "do", "in"}


def test_a_name_known_only_from_the_vector_file_keeps_its_capital():
    forms = {"gandalf": "Gandalf", "wizards": "wizards"}
    vocabulary = build_vocabulary(VocabularyConfig(), [([], [tokenize("x who did ?")])], forms)
    assert rewritten(tokenize("Gandalf won."), "who did gandalf?", vocabulary) == "Who did Gandalf?"
    assert rewritten(tokenize("Wizards won."), "who did wizards?", vocabulary) == "Who did wizards?"


def test_the_short_cuts_past_spacy_give_what_it_does():
    from spacy.lang.en import English
    from spacy.lang.en.stop_words import STOP_WORDS

    tokenizer = English().tokenizer
    words = [word for word in tokenizer.rules if word.isalpha()] + "km Mr iPhone USD a I".split()
    for word in [*words, *map(str.upper, words), *STOP_WORDS]:
        assert [token.text for token in tokenize(word)] == [token.text for token in tokenizer(word)]
    assert all(map(is_function_word, STOP_WORDS))
    assert not is_function_word("tower")


def test_the_tokeniser_does_not_keep_every_word_that_it_has_seen(monkeypatch):
    monkeypatch.setattr(tokens_module, "_MOST_WORDS_KEPT", 2000)
    assert all(len(tokenize(f"w{number},")) == 2 for number in range(5000))
    assert len(tokens_module._tokenizer().vocab) < 2010
