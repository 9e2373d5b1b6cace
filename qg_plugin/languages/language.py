"""The word lists and patterns that a language may define, with neutral defaults."""

import re
from collections.abc import Mapping
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from runpy import run_path

Words = frozenset[str]
NEVER = re.compile("(?!)")


class Language:
    """A language overrides what it needs. An empty list or `NEVER` turns its rule off."""

    code = "xx"
    """The language's code in ISO 639-1, which spaCy and py3langid use too."""
    telltale_words = Words()
    """Common words that no other likely language has."""
    articles = Words()

    # These find the ends of sentences, paragraphs and headings.
    sentence_ends = ".!?…"
    abbreviations = Words()
    """A full stop after one of these, in this letter case, does not end a sentence."""
    caseless_abbreviations = Words()
    abbreviations_before_numbers = Words()
    """These are abbreviations, in any letter case, only if a number follows: "ref. 18"."""
    sentence_starters = Words()
    """After an abbreviation, only these show that a new sentence has begun."""
    note_starters = Words()
    """At the start of a line, these begin a new note even if the last had no full stop."""
    clause_opener = NEVER
    """Matches where a sentence may begin in a transcript that has no punctuation."""
    subject_opener = NEVER
    """Matches a weaker sign of that: a word that may open a subject, after one that is no verb."""
    minor_words = Words()
    """A title leaves these in lower case, and no sentence ends with one."""
    open_ending = NEVER
    """Matches a last word that calls for more, such as "the" or "includes"."""
    stranding_words = NEVER
    """Matches a sign that a whole phrase may end with such a word: "what it is made of"."""
    predicate = NEVER
    """Matches the start of what a sentence says of its subject."""
    announcement = NEVER
    """Matches the start of a sentence that only points to what follows it."""
    divisions = Words()
    """The names of a document's numbered parts."""

    # These read formatted text, formulas and LaTeX.
    raised_suffixes = Words()
    """Above the line, these end a word and are no exponent, as in "4th"."""
    formula_suffixes = Words()
    """These may touch the dollar sign that closes a formula, as in "$n$th"."""
    citing_words = Words()
    """After one of these, a citation is a part of its sentence: "as shown in [3]"."""
    numbered_parts: Mapping[str, str] = {}
    """For a word before a cross-reference, what can stand for both: "the figure" for "fig."."""

    # These tell a document's text from its front and back matter, captions and page numbers.
    contents_headings = NEVER
    """Matches the heading of a list of contents or links."""
    credit_headings = NEVER
    """Matches the heading of a section of thanks, funding or declarations."""
    credit_words = NEVER
    """Matches a sign that such a section is about the document itself."""
    metadata_labels = NEVER
    """Matches the label of a paper's keywords or other catalogue data."""
    small_print_openings = NEVER
    """Matches the start of a notice, such as a licence, that may run for several sentences."""
    attributions = NEVER
    """Matches the words before the address that a picture comes from."""
    licence_words = NEVER
    """Matches a sign that the text after a notice is more of the same licence."""
    affiliation_words = NEVER
    """Matches a word in the name of an author's institution."""
    biography = NEVER
    """Matches the start of a note on an author."""
    navigation = NEVER
    """Matches a bar of links to other pages, or a title that is repeated on a further slide."""
    program_prompt = NEVER
    """Matches the first line of a session with a program."""
    abstract_headings = NEVER
    """Matches the heading of a paper's abstract."""
    abstract_starters = Words()
    """These show that an abstract has begun, where no punctuation follows its heading."""
    appendix_names = Words()
    """One of these and a number or letter may stand before a heading."""
    ebook_boundary = NEVER
    """Matches the line after an e-book's text, or with the group `start` the line before it."""
    reference_headings = NEVER
    """Matches the heading of a reference list."""
    publication_words = NEVER
    """Matches the words with which a reference says where a work is found."""
    name_joiners = Words()
    """One of these stands before the last name in a list of authors."""
    verbs_and_pronouns = Words()
    """Sentences have these common words, and titles lack them."""
    stage_names = Words()
    """Like `divisions`, one of these and a number start a heading."""
    float_names = Words()
    """One of these and a number start the caption of a figure or a table."""
    listing_names = Words()
    """One of these and a number start the caption of some code."""
    page_names = Words()
    """One of these may stand before a page's number."""
    page_count_words = Words()
    """One of these may stand between a page's number and the number of pages."""
    two_letter_words = Words()
    """In a line with mathematics, these are words and not variables."""
    after_suspended_hyphen = NEVER
    """Matches the words after the first hyphen in a phrase such as "wind- and water-driven"."""
    hyphenated_prefixes = Words()
    """At the end of a line, these keep their hyphen far more often than not."""
    prefixes_like_words = Words()
    """At the end of a line with no hyphen, each may be a word or the start of one."""
    other_ligatures = NEVER
    """Matches a word whose hole is a ligature with no "f" first, such as the "ti" of "nation"."""
    ligature_stems = NEVER
    """Matches the part of a common word that has "fi", "fl" or "ff" in it."""
    ordinal_endings = Words()
    """These may be raised after a number without being a power."""

    # These choose the sentences that are worth asking about.
    speech = NEVER
    """Matches a sentence that someone shouts, or says about themselves."""
    small_print = NEVER
    """Matches a sentence that is a copyright notice, wherever it stands."""
    notice = NEVER
    """Matches the start of a sentence about the document's own licence, citation or makers."""
    credited_work = NEVER
    """Matches the end of a reading list's entry, which gives an author and a year."""
    salience_signs: Mapping[re.Pattern[str], float] = {}
    """What each pattern adds to a sentence's salience, which is otherwise from 0 to 1."""
    answer_cues: Mapping[str, re.Pattern[str]] = {}
    """For a question word, the sign that a sentence can answer such a question."""

    definitions: tuple[re.Pattern[str], ...] = ()
    """Each matches a definition, with the term that is defined as its first group."""

    # These check a question and its answer.
    question_word = NEVER
    personal_pronouns = Words()
    """These need a name before them in the question."""
    impersonal_pronouns = Words()
    """These need a noun before them in the question."""
    pointing_words = Words()
    """These always refer to something outside the question."""
    not_pronouns = Words()
    """These only look like pronouns. One of a single letter must follow a name."""
    dummy_pronoun = NEVER
    stock_words = Words()
    """These occur in many questions, and do not say what one is about."""
    mentions_the_text = NEVER
    asks_for_person = NEVER
    asks_for_year = NEVER
    only_a_verb = NEVER
    """Matches a question that names nothing, such as "What was securely sewed?"."""
    vague_answer = NEVER
    not_asserted = NEVER
    """Matches where a sentence starts to give a proposal, an opinion or a supposition."""
    hedge = NEVER
    """Matches other wording with which an item can keep that from being a plain fact."""
    passage_preamble = NEVER
    """Matches words such as "according to the passage", which an item is better without."""
    asks_two_things = NEVER
    asks_for_reasons = NEVER
    absolute = NEVER
    """Matches the words by which students know a false statement."""
    catch_all_choice = NEVER
    refers_back = NEVER
    """Matches the start of a sentence that depends on the one before it."""
    article_hint = (NEVER, "")
    """Matches an article before a blank that hints at the answer, and gives its neutral form."""

    @cached_property
    def stop_words(self) -> Words:
        """Read spaCy's list without importing spaCy, which loads torch."""
        spacy = find_spec("spacy")
        assert spacy is not None
        path = Path(str(spacy.origin)).parent / "lang" / self.code / "stop_words.py"
        return Words(run_path(str(path))["STOP_WORDS"] if path.exists() else ())

    @cached_property
    def article(self) -> re.Pattern[str]:
        """Matches an article and the white space after it."""
        return re.compile(
            rf"(?:{any_of(self.articles | Words(map(str.title, self.articles)))})\s+(?=\S)"
        )


def any_of(words: Words) -> str:
    """Return a regular expression that matches any of the words."""
    return "|".join(map(re.escape, sorted(words, reverse=True))) or NEVER.pattern
