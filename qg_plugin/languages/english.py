"""English word lists and patterns. `Language` says what each one is for."""

import re

from .language import Language, Words, any_of

_COPYRIGHT = r"copyright:? (?:©|\(c\)|(?:\S )?\d{4})"
_RIGHTS_RESERVED = r"""(?<!["“‘'])\ball rights reserved\b(?! (?:is|was|means|meant|to)\b)"""


def _words(text: str) -> Words:
    return Words(text.split())


def _caseless(pattern: str) -> re.Pattern[str]:
    """Compile a pattern that ignores letter case, also as a part of another pattern."""
    return re.compile(f"(?i:{pattern})")


class English(Language):
    code = "en"
    telltale_words = _words("the and that with from which this are were has have it its been")
    articles = _words("a an the")

    # spaCy's tokeniser keeps the same words whole, so sentences and tokens agree.
    abbreviations = _words(
        "Adm Ak Ala Apr Ariz Ark Aug Bros Calif Co Colo Conn Corp Dec Del Dr Feb Fla Ga Gen Gov Ia "
        "Id Ill Inc Ind Jan Jr Jul Jun Kan Kans Ky La Ltd Mar Mass Md Messrs Mich Minn Miss Mo "
        "Mont Mr Mrs Ms Mt Neb Nebr Nev Nov Oct Okla Ore Pa Prof Rep Rev Sen Sep Sept St Tenn Va "
        "Wash Wis co vs a.m p.m e.g E.g i.e I.e v.s"
    )
    caseless_abbreviations = _words(
        "al approx ca capt cf ch col dept eq eqs est fig figs fr ft lt maj no nos op pp sgt sr vol"
    )
    abbreviations_before_numbers = _words("chap eqn eqns ex ref refs sec secs sect tab thm")
    sentence_starters = _words(
        "After Although As At But By During For He Her His However In It Its Many Most On One She "
        "Since Some That The Their There These They This Those We When While With"
    )
    note_starters = _words("A An In It Its The They This")
    clause_opener = re.compile(r"(?i)\b(?:and (?:then|so|now)|but|so(?! that)|okay|however)\s")
    minor_words = articles | _words("and as at by for from in of on or to with")
    subject_opener = re.compile(
        rf"(?i)\b(?!(?:{any_of(minor_words)}|is|was|are|were|that|\w+ed|\w+ing) )\w+ "
        r"(?=(?:the|he|she|his|they|we|i|this|there) )"
    )
    open_ending = re.compile(
        r"(?<= )(?:an?|the|is|are|was|were|be|will|can|may|must|should|if|that|than|because|versus"
        r"|as|at|by|for|from|in|into|of|to|with|using|includ(?:es?|ing)|involves?)$"
    )
    stranding_words = _caseless(
        r"\b(?:wh(?:at|ich|o|ere)|how|that|it|they|you|we|to) "
        r"(?!.*\b(?:an?|the|if|the \w+ that)$)\w"
    )
    predicate = re.compile(r"(?:is|will|would|can|should|[a-z]{3,}s (?:an?|the|you|all|this)) ")
    announcement = re.compile(r"(?:Here|Below|The following|Let['’]s|Let us|See|Please)\b")
    divisions = _words("chapter part unit section lesson week")

    raised_suffixes = _words("st nd rd th TM")
    formula_suffixes = _words("th s")
    citing_words = _words("also and as by e.g. following from in like of per see to with")
    numbered_parts = {  # noqa: RUF012
        **{name: f"the {name}" for name in _words("appendix equation figure listing table")},
        **{name: f"the {name}" for name in _words("algorithm corollary lemma proposition theorem")},
        **{name: f"another {name}" for name in _words("chapter section")},
        **{"eq.": "the equation", "fig.": "the figure", "sec.": "another section"},
    }

    contents_headings = _caseless("see also|external links|(?:table of )?contents|index")
    credit_headings = _caseless(
        "acknowledge?ments?|funding(?: information| sources)?|financial (?:support|disclosures?)"
        "|(?:declaration of )?(?:competing|conflicts? of) interests?(?: statement)?|disclosures?"
        "|author(?:s['’]|['’]s)? (?:contributions?|details|information|note)|about the authors?"
        "|data availability(?: statement)?|publisher['’]s note|colophon|imprint|uncopyright"
    )
    credit_words = _caseless(
        r"\b(?:thank|grate?ful|gratitude|indebted|(?:we|I) (?:\w+ )?acknowledge|none(?: \w+)?\W*$"
        r"|(?:the|all|both|no) authors\b|the author(?:\(s\)| (?:declares|has no|reports))"
        r"|(?:the|this) manuscript|(?:this|our) (?:work|research|study|paper|article|material"
        r"|e?book|edition))"
    )
    metadata_labels = _caseless(
        r"(?:additional )?key ?words(?: and phrases)?|index terms|general terms|ccs concepts"
        r"|categories and subject descriptors|(?:jel|ams|msc) (?:subject )?classifications?"
        r"|citation|\w+ reference format|article history|(?:author )?affiliations?"
        r"|(?:academic |handling )editor"
    )
    small_print_openings = _caseless(
        # Copyright and licences.
        rf"{_COPYRIGHT}|copyright is held by the \w+/|{_RIGHTS_RESERVED}"
        r"|permission (?:to (?:make|copy)[^.]{0,80}\bthis|is hereby granted"
        r"|is granted to (?:copy|make|any))"
        r"|no part of this \w+ (?:may|shall|can)|re(?:produced|printed) (?:with|by) permission"
        r"|open access this|this is an open[- ]access"
        r"|licen[sc]ed under (?:a|the) (?![^,]{0,80}, (?!version))"
        r"|this \w+ (?:is free software|may be (?:freely )?redistributed|is for the use of anyone)"
        r"|(?:this (?:work|article|paper|book)|(?:this|the) (?:page|content|text|document\w*)) is "
        r"(?:licen[sc]ed under|(?:distributed|available|published|released) under"
        r"(?=.{0,80}\b(?:licen[cs]e|commons|cc|terms)\b))"
        # A paper's funding, dates and contacts.
        r"|(?:this|our) (?:work|research|study|material) (?:was|is|has been) (?:\w+ ){0,4}"
        r"(?:supported|funded)"
        r"|(?:\w+ )?(?:received|accepted|available online):? (?:\d\d? \w+|\w+ \d\d?),? \d{4}"
        r"(?!,? (?:as|the|an?)\b)"
        r"|corresponding authors?\b(?! (?-i:(?!at\b)[a-z]))|to whom correspondence"
        r"|correspondence(?::| to(?::| (?-i:[A-Z]))| should be addressed| and requests)"
        r"|e-?mail(?: address(?:es)?)?:.{0,80}(?:@|\Wat\W)"
        # A publisher's stamps.
        r"|(?:how to |please |to )?cite this (?:article|paper)|doi:? ?10\.|is[sb]n:? ?\d[\d -]{4}"
        r"|(?:this content )?downloaded (?:from|by) \S*(?:[a-z]|\d\.\d+)[.:]\w"
        r"|authorized licensed use|this copy is for your personal|contents lists available"
        r"|journal homepage|supplementary information (?:is (?:available|linked)|accompanies)"
        r"|\(?continued on (?:the )?next page"
        # A web page's stamps.
        r"|this page (?:was )?last (?:edited|modified|updated)|sign up (?:for|to) [^.]{0,50}$"
        r"|[^.]{0,40}\b\d+ min read$"
    )
    attributions = _caseless(
        r"(?:(?:images?|figures?|photos?|pictures?|slides?) )?(?:(?:adapted |taken )?from|courtesy"
        r"|(?:sources?|credits?):)"
    )
    licence_words = _caseless(
        r"\b(?:this licen[cs]e|(?-i:the (?:[A-Z\d]\S* ){0,6}Licen[cs]e)|warranties"
        r"|(?:without|no|any) warrant|redistributions? (?:of source|in binary|and use)"
        r"|you (?:may|can) redistribute|trademarks? of|(?:above|this) (?:\w+ )?notice)"
    )
    affiliation_words = re.compile(
        r"Universi|Institut|Depart[ae]ment|Dept\.|Laborator|College|School of|Faculty|Hospital"
        r"|Cent(?:er|re) (?:for|of)|\b(?:Inc|Ltd|Labs)\b"
    )
    biography = re.compile(
        r"(?:[A-Z][\w.’'-]* ){2,4}(?:\([^()]*\) )?(?:received (?:the|his|her|an?) [BMP]\.?[hSAE]"
        r"|is (?:currently )?(?:an?|the) (?:[\w-]+ ){0,3}(?i:reporter|editor|writer|correspondent"
        r"|journalist|columnist|researcher|professor|lecturer|fellow|student|candidate)\b)"
    )
    navigation = re.compile(
        r"(?:^|; )(?:Prev(?:ious)?|Up)(?: \w+)?: .*; Next(?: \w+)?: "
        r"|\((?i:cont(?:['’]?d|inued)?)\.?\)$"
    )
    program_prompt = re.compile(r"(?:Enter|Type) [a-z ]{3,30}: \S|python3? \S+\.py\b")
    abstract_headings = _caseless("abstract|a b s t r a c t")
    abstract_starters = _words("A An In The This We")
    appendix_names = _words("appendix")
    ebook_boundary = _caseless("(?:(?P<start>start)|end) of (?:the |this )?project gutenberg")
    reference_headings = _caseless(
        "references?(?: cited| and notes| list)?|bibliography|works cited|literature(?: cited)?"
        "|sources|citations|further readings?"
    )
    publication_words = re.compile(
        r"\b(?:pp?\.|pages|[Vv]ol\.) ?\d"
        r"|Proc(?:\.|eedings)|Journal|Trans(?:\.|actions)|Conference|Symposium|Workshop|Press\b"
        r"|Publish(?:ers|ing)|Tech(?:\.|nical) [Rr]ep|[Tt]hesis|[Dd]issertation|arXiv|ISBN"
        r"|Retrieved|Accessed|Available (?:at|from|online)|\([Ee]ds?\.\)|, editors?,"
    )
    name_joiners = _words("and")
    verbs_and_pronouns = _words(
        "is are was were has have had can could will would may we it they he she this these which "
        "that"
    )
    stage_names = _words("appendix box exercise exhibit experiment module phase step study task")
    float_names = _words("fig. figure fig table scheme")
    listing_names = _words("algorithm listing")
    page_names = _words("page")
    page_count_words = _words("of")
    two_letter_words = _words("as be by if in is of to we")
    after_suspended_hyphen = re.compile(r"(?:and|or|to) \w+-")
    hyphenated_prefixes = _words(
        "all anti best cross east full half high large left long low non north old open right "
        "second self short small so south third three twenty two well west"
    )
    prefixes_like_words = _words("be in re")
    other_ligatures = re.compile(r"[a-z]\ufffc(?:ons?|ng|ves?)\b|\b\ufffcmes?\b")
    ligature_stems = re.compile(
        r"\bfi(?:rst|n[acdegi]|gur|eld|ve$|ft|l[elmt]|r[em]|t(?:s?$|[nt])|sh|sc|b[er]|ct|del|erc)"
        r"|(?<=..)ifi(?:c|e[drs]|ab)|(?:de|re|in)fin|confine|(?:bene|pro|out)fit|(?:pro|mis)fil"
        r"|confi[dgrs]|defici|satisfi|(?:under|over)f(?:it|low)|superfici|certifi|unifi|fulfil"
        r"|\bfl(?:o[aocruw]|a[gkmpstvw]|e[dew]|e[sx]|u[ceiostx]|y|i[eg]|ip)"
        r"|(?:re|in|de|con)fl(?:e[cx]|u[ex]|a[mt]|ict|ow)|(?:work|air|out|cash)flow|(?:brie|chie)fly"
        r"|(?:di|su|bu|\bo)ffer|\b(?:in|un)?[ae]ffect|[ae]ffor[dt]|affair"
        r"|diff(?:us|ract)|coffee|offs[ehp]|offend"
        r"|(?:sta|stu|cli|tari|sheri|(?:cut|pay|run|trade|take)o)ff(?:s?$|ed|ing)"
        r"|(?:\be|ine|coe|\bo|\bdi|su|tra)ffic|suffix"
        r"|\baffi(?:x|li|n[ei]|rm)|(?:pre|\b)fix|benefic|profici|(?:shu|ba)ffl|offline|affl(?:ict|uen)"
    )
    ordinal_endings = _words("st nd rd th")

    speech = re.compile(
        r"""^["“](?!.*,["”] [^"“”]{40,}$)(?=.*\b(?:I|[Yy]ou|me|my)\b)"""
        r"""|^(?![^"“”]{50,}["“])(?s:.*)\b(?:I|[Yy]ou|me|my)\b[^"“]*[.,]["”]$"""
        r"|^(?=.{0,75}!$)(?:(?:What|How|Oh|Let|Congratulations)\b|.*\b(?:I|me|my)\b)"
        r"|^(?=.{0,45}!$).*\b(?:[Yy]our?|[Ww]e)\b"
    )
    small_print = re.compile(rf"(?i)^{_COPYRIGHT}|{_RIGHTS_RESERVED}")
    notice = _caseless(
        # The terms on which the document itself may be used.
        r"(?=.{0,45}\b(?:th(?:is|ese) (?:are open access )?(?:last )?(?:slides?|materials|e?book"
        r"|notebook|presentation|tutorial|video|manual)\b))"
        r".*\b(?:licen[sc]ed under|under (?:a|the) (?:terms|creative|cc)|cc[- ](?:by|0)"
        r"|without restriction|attribution|an excerpt from)"
        r"|you (?:may|can|are free to) (?:\w+,? ){1,5}these (?:slides|materials)"
        r"|reprints and permissions|please (?:cite|.{0,80}\bcitation policy)"
        # A web site's notices.
        r"|(?:this (?:web ?)?site|our (?:web ?)?site|we) uses? (?:cookies|\w+ to reduce spam)"
        r"|learn how your comment data|your e-?mail address will not be|required fields are marked"
        r"|this entry was posted"
        r"|by (?:continuing to (?:use|browse)|using) (?:this|our) (?:web ?)?site"
        # Credits, farewells and notes to oneself.
        r"|(?:design|production|illustrations?|photos?)(?: and \w+)? by "
        r"(?-i:[A-Z]\w+ [A-Z]).{0,40}$"
        r"|thank(?:s| you)(?: \w+ much)? (?:for (?:read|watch|listen)ing"
        r"|to (?:every|all)\w* (?:who|\w+ing))"
        r"|\((?:taken|adapted|reproduced) from [^()]*\)$"
        r"|(?-i:FIXME|TODO)\b(?! comments?)"
    )
    # After a participle, "by" tells who did something.
    credited_work = re.compile(
        r"(?<!ed|en|wn|lt|de|ht|un|on|ld) by [A-Z][\w.]* [A-Z](?:[\w.'’-]|,? (?:and )?[A-Z])*"
        r", (?:199|20\d)\d$"
    )
    salience_signs = {  # noqa: RUF012
        re.compile(sign): weight
        for sign, weight in [
            (
                rf"\b(?:(?:is|are|was|were) (?:{any_of(articles)}|called|known as)"
                r"|means|refers to|consists of)\b",
                0.15,
            ),
            (r"\b(?:because|due to|so that|in order to|caused?s?|leads? to|results? in)\b", 0.15),
            (r"(?<=[a-z,] )[A-Z][a-z]|\d", 0.1),
            (r"^(?:It|This|That|These|Those|They|He|She|There|Here|Such|If|But|And|So)\b", -0.15),
            (r"\b(?:I|[Ww]e|[Yy]ou|[Oo]ur|[Yy]our|[Ll]et's)\b", -0.2),
            (
                r"(?i)\b(?:see|fig(?:ure)?|table|chapter|section|below|above|following|examples?)\b",
                -0.35,
            ),
            (r"[=<>{}\\|_@$#]|://", -0.3),
            (r"^[a-z]|:$|^[\"“‘']", -0.25),
        ]
    }
    answer_cues = {  # noqa: RUF012
        "why": re.compile(
            r"(?i)\b(?:because|due to|owing to|so that|in order to|as a result of)\b"
        ),
        "how": re.compile(r"(?i)\bby (?:means of|\w+ing)\b"),
    }

    definitions = tuple(
        re.compile(pattern.replace("TERM", r"([^\W\d][\w’'-]*(?: [\w’'-]+){0,3}?)"))
        for pattern in [
            r"\b(?:called|known as|termed|referred to as|calls?|the term) (?:an? |the )?[“\"]?TERM"
            r"(?=[,.;:”\"—]| \(| (?:and|or|in|is|are|that|which|because|for|to|by|when|with)\b)",
            r"(?:^|[,;:] )(?:An? |The |an? |the )?TERM(?: \([^()]+\))? (?:(?:is|are) (?:an?|the|"
            r"defined|when|one|any|how)|refers? to|means|occurs? when|involves|states that)\b",
            r"(?<=[a-z] )(?:an?|the|of|as|is|by|its|their) TERM"
            r"(?:(?:, |—)(?:an?|the|or|which is|that is,) | \([A-Z]{2,6}\)"
            r"| (?:theory|model|law|effect|principle|hypothesis|argument)\b)",
        ]
    )

    question_word = re.compile(
        r"\b(?:(?P<how_many>how (?:many|much|long|old|far|big|large|tall|high|often))|(?P<how>how)"
        r"|(?P<why>why)|(?P<who>who(?:m|se)?)|(?P<when>when)|(?P<where>where)"
        r"|(?P<what>what|which))\b"
    )
    personal_pronouns = _words("he she him his her")
    impersonal_pronouns = _words("they them their it its")
    pointing_words = _words("this these those here i me my we us our your today")
    not_pronouns = _words("US I")  # As in "World War I".
    dummy_pronoun = re.compile(r"\bit (?=take\b|cost to\b|\w+ (?:to|that)\b(?!\?))")
    stock_words = _words(
        "year years type kind called happen happened thing things term example like long"
    )
    mentions_the_text = re.compile(
        r"(?i)\b(?:the|that)(?: given| provided)? (?:passage|paragraph|sentence|text|article"
        r"|excerpt|following|above|author|narrator|speaker)s?\b(?! of\b)"
        r"|\b(?:mentioned|discussed|you should|have we|we have|up until now)\b"
        r"|\b(?:this|in the) (?:figure|table|equation|example|study|section|chapter|paper|slide"
        r"|lecture|scenario)\b(?! (?:of|by)\b)"
    )
    asks_for_person = re.compile(r"Who\b")
    asks_for_year = re.compile(r"(?i)\bwh(?:at|ich) year\b")
    only_a_verb = re.compile(
        r"(?:What|Who) (?:(?:is|are|was|were|will|can) (?:\w+ly )?\w+(?:ed|ing)|\w+ed)\b[^A-Z\d]*$"
    )
    vague_answer = re.compile(
        rf"^(?i:(?:{any_of(articles)}) )?(?:(?i:other|some|various|certain|several|many|most|same"
        r"|such)(?: (?!\w*(?:hour|day|week|month|year|centur))[a-z]+)?"
        r"|(?:(?:first|second|third|fourth|last|former|latter)(?: and )?){2,}"
        r"|(?i:section|chapter|figure|table|appendix|page) [\dA-Z][\d.]*)$"
        r"|^I\b|\b(?:me|my|[Yy]our?|[Ww]e|[Oo]ur)\b"
    )
    not_asserted = re.compile(
        r"(?i)\b(?:propos(?:e[sd]?|als?)|argue[sd]?|believe[sd]?|claim(?:s|ed)? that"
        r"|hypothesi[sz]ed|speculated?|suppose|imagine|might|would have"
        r"|called for|hoped|feared|thought that)\b"
    )
    hedge = re.compile(
        r"(?i)\b(?:according to|advoc|propos|argu|belie|claim|hypothe|theor|suggest|view|plan|think"
        r"|thought|want|hope|fear|seek|sought|aim|(?:if|would|could|may|call for|say|said)\b)"
    )
    passage_preamble = re.compile(
        r"(?i),? ?\b(?:according to|as (?:\w+ed) in|based on|in) the (?:passage|text)\b,?"
    )
    asks_two_things = re.compile(r"(?i)\band,? (?:what|why|how|who|when|where|which)\b[^.]*\?")
    asks_for_reasons = re.compile(r"(?i)\b(?:why|how|compare|predict|explain|what would)\b")
    absolute = re.compile(r"(?i)\b(?:all|always|entirely|never|no|not|only|solely|unrelated)\b")
    catch_all_choice = re.compile(r"(?i)\b(?:all|none|both|neither) of (?:the above|these)\b")
    refers_back = re.compile(
        r"(?:[^,]{0,40}, )?(?i:his|her|its|their|he|she|it|they"
        r"|this|these|that|those|such)\b"
    )
    article_hint = (re.compile(r"\b([Aa])n?\s+$"), r"\1(n) ")
