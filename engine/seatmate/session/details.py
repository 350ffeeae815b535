"""The text of a movie's details, which the app and the command line share."""

from seatmate.catalog.wiki import WIKI_BENEFIT_MESSAGE
from seatmate.datasets.imdb.files import FACTS_BENEFIT_MESSAGE
from seatmate.model.dataset import Dataset
from seatmate.session.streaming import describe_services
from seatmate.session.views import MovieDetails

SYNOPSIS_CREDIT = "Wikipedia, CC BY-SA"
MAX_LISTED_LABELS = 10


def list_metadata_hints(dataset: Dataset) -> list[str]:
    """Return what each source of metadata that `dataset` lacks would add."""
    catalog = dataset.catalog
    sources = {FACTS_BENEFIT_MESSAGE: len(catalog.facts), WIKI_BENEFIT_MESSAGE: len(catalog.wiki)}
    return [message for message, row_count in sources.items() if not row_count]


def describe_series(dataset: Dataset, row: int) -> str:
    """Return the position of `row` in its series, such as "Alien, part 2, after Alien (1979)"."""
    catalog, wiki = dataset.catalog, dataset.catalog.wiki
    if not len(wiki):
        return ""
    clauses = list(wiki.series.get_labels(row))
    if number := wiki.series_numbers[row]:
        clauses.append(f"part {number}")
    if (previous_row := int(wiki.predecessors[row])) >= 0:
        clauses.append(f"after {catalog.get_base_movie(previous_row)}")
    return ", ".join(clauses)


def list_detail_fields(details: MovieDetails) -> list[tuple[str, str]]:
    """Return (label, text) for each known fact that follows the synopsis."""
    movie, summary = details.movie, details.summary
    low, high = details.interval
    prediction = f"{summary.predicted_rating:.1f} stars ({low:.1f} to {high:.1f})"
    fields = {
        "Streaming": describe_services(summary),
        "Language": ", ".join(movie.languages),
        "Country": ", ".join(movie.countries),
        "Series": details.series_text,
        "Genres": ", ".join(movie.genres),
        "Subjects": ", ".join(movie.subjects[:MAX_LISTED_LABELS]),
        "Age rating": ", ".join(movie.certifications),
        "Director": ", ".join(movie.directors),
        "Cast": ", ".join(movie.cast),
        "Runtime": f"{movie.runtime} min" if movie.runtime else "",
        "Tags": ", ".join(movie.tags[:MAX_LISTED_LABELS]),
        "Other titles": "; ".join(movie.other_titles),
        "Your rating": f"{summary.stars:g} stars" if summary.stars else "",
        "Predicted": "" if summary.stars or summary.is_unreleased else prediction,
        "Released": "not yet" if summary.is_unreleased else "",
        "Others": f"{details.mean_rating:.1f} from {details.rating_count:,}"
        if details.mean_rating
        else "",
        "IMDb rating": f"{movie.imdb_rating:.1f} from {movie.imdb_votes or 0:,}"
        if movie.imdb_rating
        else "",
    }
    return [(label, text) for label, text in (fields | movie.links).items() if text]
