"""Extraction of a short synopsis from the lead section of a Wikipedia article.

A lead mixes the premise with credits, release dates and awards. Its sentences are matched against
the phrasings that introduce a premise, and the first match is stripped of actors and outcome.
"""

import re

from yasbd import BoundaryDetector

from seatmate.util.text import sanitize_text

MAX_SYNOPSIS_LENGTH = 400
# A second sentence is added only to a premise shorter than this.
MAX_INCOMPLETE_LENGTH = 200
MIN_DEFINITION_WORD_COUNT = 4
MIN_PREMISE_WORD_COUNT = 5
MIN_NARRATIVE_WORD_COUNT = 9

_SENTENCE_DETECTOR = BoundaryDetector(lang="en")
# The detector ends a sentence at these, but in a lead they are mostly part of a name.
_INNER_ABBREVIATIONS = (" U.S.", " Bros.")

_NAME_WORD = r"(?:[A-ZÀ-ÖØ-Þ\u0100-\u024f\"][\w.'’\"-]*|de[lr]?|v[ao]n|d[aiu]|l[ae])"
_NAME = rf"{_NAME_WORD}(?: {_NAME_WORD})*"
_NAMES = rf"{_NAME}(?:(?:,? and|,| &) {_NAME})*"
_PREMISE_VERB = (
    r"(?:follows|(?:re)?tells (?=the |a |an |of |how |two |three |four )|"
    r"is (?:the|a)(?: [\w-]+)? (?:story|tale) (?:of|about)|is about|"
    r"(?:is )?cent(?:er|re)(?:s|e?d) (?:on|upon|around)|revolves around|"
    r"concerns|focuse[sd] (?:on|upon|around)|depicts|chronicles|recounts|details|explores|examines|"
    r"involves|deals with|traces|documents|dramati[sz]es|describes|relates|profiles|covers|"
    r"sees(?! [^,]* (?:repris|return))|portrays|presents)"
)
_SUBJECT = (
    r"(?:(?:[Tt]h(?:e|is)|[Ii]ts)(?: (?:film|movie)['’]s)? (?:film|movie|picture|documentary|plot|"
    r"story(?:line)?|narrative|short|cartoon)(?: of the (?:film|movie))?|[Ii]t)"
)

_DEFINITIONS = (
    re.compile(r"\b(?:[Ii]s|was) (an? (?:[\w-]+ ){0,2}\d{4}\b.*)"),
    re.compile(r"\b(?:[Ii]s|was) ((?:an?|the) .*)"),
)
_ACTOR_MENTION = re.compile(
    rf" \((?:[^()]*\b(?:played|portrayed|voiced?|role|debut)\b[^()]*"
    rf"|{_NAMES}(?:,? respectively)?)\)"
    rf"|, (?:who is )?(?:played|portrayed|voiced) by {_NAMES}(?:,|(?=\.$))"
    rf"|(?<! is)(?<! are) (?:played|portrayed) by {_NAME}"
    r"| \([\s;,]*\)|\[[^\]]*\]"
)
_CREDITS_CLAUSE = re.compile(
    r"[,;]? (?:and |with |while |that |which )?(?:it |the film )?(?:also |is |was )?"
    r"(?:(?:co-)?(?:starring|stars|starred)|featur(?:ing|es)) "
    r"(?=[A-Z]|(?:an? |the )?(?:[\w-]+ )?(?:cast|voices?|actors?)\b).*"
    r"|[,;]? (?:and |that |which )?(?:it |the film )?(?:is |was )?(?:co-)?"
    r"(?:written|directed|produced|edited|released|distributed|narrated|filmed)"
    r"(?:,| directed| and | by | for | (?:in|on) (?:[A-Z]\w+ (?:\d+, )?)?\d{4}).*"
    rf"|[,;] (?:and|with|while|alongside|along with) {_NAMES},? (?:also )?"
    r"(?:as |(?:co-)?star|play|portray|appear|in (?:\w+ )?roles).*"
    r"|, with [^;]* (?:reprising|co-starring|in (?:\w+ )?roles)\b.*"
    rf"|,? (?:alongside|opposite) {_NAME}, {_NAMES}.*"
)
_OUTCOME_WORDS = (
    r"(?:ultimately|eventually|finally|in the end|culminat\w+|turns? out|"
    r"(?:ends?|ending|concludes?|concluding) (?:with|in|when)|"
    r"(?:is|are) revealed|twist|climax|only to (?:die|be killed))"
)
_OUTCOME = re.compile(rf"\b{_OUTCOME_WORDS}\b", re.IGNORECASE)
_OUTCOME_CLAUSE = re.compile(
    rf"(?:[,;]| and| but| before| until)(?: (?:and|but|which|who|he|she|they|it|is|are))* "
    rf"{_OUTCOME_WORDS}\b.*"
)
# Vocabulary that marks a sentence as being about the production and not the story.
_PRODUCTION = re.compile(
    r"\b(?:films?|movies?|filmed|filming|picture|documentary|cartoon|(?:co-)?star(?:s|red|ring)?|"
    r"cast|roles?|actors?|actress|direct(?:ed|ors?|orial)|produc(?:ed|ers?|tions?)|written|wrote|"
    r"screenplay|script|released?|distribut\w+|premiere\w*|debut\w*|awards?|nominat\w+|oscars?|"
    r"critic\w*|reviews?|box.office|gross\w+|budget|sequel|prequel|remake|remade|installment|"
    r"franchise|adapt\w+|based (?:up)?on|novel|score|soundtrack|songs?|composed|title[ds]?|"
    r"feature[sd]|appear(?:s|ed|ance)|repris\w+|portray\w+|plays|played|voice[sd]?|cameos?|"
    r"cinemat\w+|photography|shot|studios?|prints?|copy|copies|archives?|dvd|blu-ray|public domain|"
    r"was|were|had|became|won|received|made|inspired|known|considered|sources?|version)\b"
    r"|^(?:it|its|this)\b",
    re.IGNORECASE,
)
# A sentence that starts like this depends on the one before it.
_CONTINUATION = re.compile(r"(?:But|However|Meanwhile|And|He|She|They|His|Her|Their|Both|Then)\b")
_OTHER_WORK = re.compile(
    r"(?:the |a )?(?:\d{4}|first|previous|original|same)\b|[A-Z][^,]*\(\d{4}\)"
)
_IN_THE_FILM = re.compile(
    r"\b[Ii]n (?:the|this) (?:film|movie|story|plot|sequel|short|cartoon), (.+)"
)
_ROLE = re.compile(
    rf"(?:\b(?:stars|starring|features) {_NAMES},? (?:in the \w+ role )?as"
    r"|\bwhom? (?:plays|portrays)"
    rf"|^{_NAMES} (?:(?:stars?|appears?)(?: [\w -]+?)?? as|plays?|portrays?)) (.+)"
)
_SETTING = re.compile(rf"\b{_SUBJECT} ((?:is set|takes place) .+)")
_TOPIC = re.compile(
    r"\b(?:about (?!\d|two (?:years|months))|(?:based (?:up)?on|inspired by) (?:the|a) "
    r"(?:true |real-life )?(?:story|life|lives)(?: story)? of ).+"
)
_INTRODUCES_TOPIC = re.compile(r"\b(?:based (?:up)?on|inspired by|adapt\w+|is an?) ")
_DIRECTOR = re.compile(
    rf"\b[Dd]irected(?:,? (?:and )?(?:co-)?\w+(?:ed|en))* by ({_NAME}(?: and {_NAME})?)"
)
_SOURCE = re.compile(r'\b(?:loosely )?based (?:up)?on (?!a screenplay)(?:"[^"]*"|[^,;"])+')
_SOURCE_CLAUSE = re.compile(r",? (?:and |which is |that is )?(?:loosely )?based (?:up)?on .*")


def extract_synopsis(lead: str) -> str:
    """Return one or two sentences on the premise of the movie that `lead` is about.

    If `lead` has no premise, return its definition, such as "A 1987 comedy film directed by …",
    without the cast. Return "" if that would say nothing but the year.
    """
    paragraphs = [text for line in lead.splitlines() if (text := sanitize_text(line))]
    if not paragraphs:
        return ""
    title, paragraphs[0] = _split_title(paragraphs[0])
    sentence_lists = [_split_sentences(paragraph) for paragraph in paragraphs]
    for find_premise in (_find_explicit_premise, _find_implicit_premise):
        for sentences in sentence_lists:
            for index, sentence in enumerate(sentences):
                is_definition = sentences is sentence_lists[0] and index == 0
                premise = _trim_sentence(find_premise(sentence, title, is_definition))
                if len(premise.split()) >= MIN_PREMISE_WORD_COUNT:
                    return _append_continuation(premise, sentences[index + 1 : index + 2])
    return _summarize_definition(sentence_lists[0]) if title and sentence_lists[0] else ""


def _split_title(paragraph: str) -> tuple[str, str]:
    """Split "Heat is a 1995 …" into "Heat" and "A 1995 …". The title is "" if there is none."""
    for pattern in _DEFINITIONS:
        if match := pattern.search(paragraph):
            title = paragraph[: match.start()].partition(" (")[0].strip(" ,")
            return title, _capitalize(match[1])
    return "", paragraph


def _split_sentences(paragraph: str) -> list[str]:
    """Return the sentences of `paragraph`, without the actors that follow characters' names."""
    sentences: list[str] = []
    for segment in _SENTENCE_DETECTOR.segment(_ACTOR_MENTION.sub("", paragraph)):
        if sentences and sentences[-1].endswith(_INNER_ABBREVIATIONS):
            sentences[-1] += f" {segment.strip()}"
        elif segment.strip():
            sentences.append(segment.strip())
    return sentences


def _find_explicit_premise(sentence: str, title: str, is_definition: bool) -> str:
    """Return the premise that a phrase such as "follows" or "stars X as" introduces, or ""."""
    before_title, _, after_title = sentence.partition(f"{title} ")
    if title and re.match(_PREMISE_VERB, after_title):
        sentence = f"{before_title}the film {after_title}"
    # Without a subject of its own, the verb must continue a clause about the movie.
    is_about_movie = is_definition or re.search(rf"\b{_SUBJECT}\W", sentence)
    connective = "(?:and|that|which)" if is_definition else "and"
    pattern = (
        rf"\b(?:({_SUBJECT})(?:, [^.]+?, |—[^—]+—| )|{connective} )"
        rf"(?:\w+ly |also |again )?({_PREMISE_VERB}) ?\b(.+)"
    )
    if is_about_movie and (match := re.search(pattern, sentence)):
        verb, premise = match[2].strip(), match[3].strip()
        if not (verb == "follows" and _OTHER_WORK.match(premise) and _PRODUCTION.search(premise)):
            prefix = sentence[: match.start()]
            if match[1] and prefix.startswith("Set ") and not _PRODUCTION.search(prefix):
                return f"{prefix}the film {verb} {premise}"
            return f"The film {verb} {premise}"
    if match := _IN_THE_FILM.search(sentence):
        return _convert_role(match[1]) if _ROLE.search(match[1]) else _capitalize(match[1])
    if is_definition and (match := _TOPIC.search(sentence)):
        return f"{_CREDITS_CLAUSE.sub('', sentence[: match.start()].rstrip(' ,'))} {match[0]}"
    return _convert_role(sentence)


def _convert_role(sentence: str) -> str:
    """Rewrite "… stars X as a thief who …" as "The film follows a thief who …", or return ""."""
    if not (match := _ROLE.search(sentence)):
        return ""
    role = _CREDITS_CLAUSE.sub("", match[1])
    role = re.sub(rf",? (?:and|with|opposite|alongside) {_NAME} as .*", "", role)
    has_description = re.match(r"(?:an?|two|three|four|five) |.*(?:, an? | who(?:se)? )", role)
    has_other_actors = re.search(rf"(?:,| and| with) {_NAME} (?:as|plays|in (?:his|her)) ", role)
    is_premise = has_description and not has_other_actors and not re.search(r"\broles?\b", role)
    return f"The film follows {role}" if is_premise and len(role.split()) > 4 else ""


def _find_implicit_premise(sentence: str, title: str, is_definition: bool) -> str:
    """Return the setting or the source work's topic, or `sentence` if it simply narrates."""
    if match := _SETTING.search(sentence):
        setting = _trim_sentence(f"The film {match[1]}")
        return setting if len(setting.split()) >= MIN_NARRATIVE_WORD_COUNT else ""
    if (match := _TOPIC.search(sentence)) and _INTRODUCES_TOPIC.search(sentence):
        return f"The film is {match[0]}"
    is_about_movie = is_definition or (title and title in sentence)
    is_self_contained = not (is_about_movie or _CONTINUATION.match(sentence))
    return sentence if is_self_contained and _is_narrative(sentence) else ""


def _is_narrative(sentence: str) -> bool:
    """Return whether `sentence` tells a part of the story other than its outcome."""
    words = sentence.split()
    is_prose = 2 * sum(word[0].islower() for word in words) > len(words)
    is_excluded = _PRODUCTION.search(sentence) or _OUTCOME.search(sentence)
    return len(words) >= MIN_NARRATIVE_WORD_COUNT and is_prose and not is_excluded


def _append_continuation(premise: str, next_sentences: list[str]) -> str:
    """Return `premise`, followed by the next sentence if `premise` is short and that narrates."""
    for sentence in next_sentences:
        extended = f"{premise} {sentence}"
        is_short = len(premise) < MAX_INCOMPLETE_LENGTH and len(extended) <= MAX_SYNOPSIS_LENGTH
        if is_short and _is_narrative(sentence) and sentence == _trim_sentence(sentence):
            return extended
    return premise


def _summarize_definition(sentences: list[str]) -> str:
    """Return the genre from the first of `sentences`, with any director and source work."""
    summary = _SOURCE_CLAUSE.sub("", _CREDITS_CLAUSE.sub("", sentences[0])).rstrip(".,")
    if director := next(filter(None, map(_DIRECTOR.search, sentences)), None):
        summary += f" directed by {director[1].rstrip('.')}"
    if source := next(filter(None, map(_SOURCE.search, sentences)), None):
        summary += f", {_trim_sentence(source[0])}"
    return _trim_length(summary) if len(summary.split()) >= MIN_DEFINITION_WORD_COUNT else ""


def _trim_sentence(sentence: str) -> str:
    """Return `sentence` without trailing clauses on the credits or the outcome."""
    return _trim_length(_OUTCOME_CLAUSE.sub("", _CREDITS_CLAUSE.sub("", sentence)))


def _trim_length(text: str) -> str:
    """Return `text` within `MAX_SYNOPSIS_LENGTH`, with terminal punctuation unless it is empty."""
    if len(text) > MAX_SYNOPSIS_LENGTH:
        start = text[: MAX_SYNOPSIS_LENGTH - 1]
        clause, separator, _ = start.rpartition(";")
        return f"{clause}." if separator else start.rsplit(" ", 1)[0].rstrip(",") + "…"
    text = text.rstrip(" ,;:")
    return text if not text or re.search(r"[.!?…][\"”'’)]?$", text) else f"{text}."


def _capitalize(text: str) -> str:
    return text[:1].upper() + text[1:]
