"""The metadata that is stored for one movie."""

import msgspec

# An IMDb id without its "tt" prefix, or the negated TMDB id of a movie that has no IMDb id.
type WikiKey = int


class WikiRecord(msgspec.Struct, frozen=True, omit_defaults=True):
    """One movie's metadata. The field names are stored keys. Every string is a single line.

    Attributes:
        synopsis: One or two sentences from the lead section of the Wikipedia article.
        article_title: The title of that article in the English Wikipedia.
        languages: Wikidata's English labels of the original languages.
        countries: The labels of the countries of origin.
        subjects: The labels of the genres and main subjects.
        alternate_titles: The item's English labels and aliases, and its original title.
        certifications: Pairs of a rating system ("MPA", "BBFC" or "FSK") and a rating's label.
        series: Pairs of a series' label and the movie's number in it, which is "" if unknown.
        follows: The keys of the movie's direct predecessors, under each id that they have.
    """

    synopsis: str = ""
    article_title: str = ""
    languages: tuple[str, ...] = ()
    countries: tuple[str, ...] = ()
    subjects: tuple[str, ...] = ()
    alternate_titles: tuple[str, ...] = ()
    certifications: tuple[tuple[str, str], ...] = ()
    series: tuple[tuple[str, str], ...] = ()
    follows: tuple[WikiKey, ...] = ()
