"""Named series, from Wikidata."""

from seatmate.catalog.columns import LabelColumn
from seatmate.features.base import FilterField
from seatmate.features.labels import LabelFeature


class SeriesFeature(LabelFeature):
    """The series that a movie is part of. Similarity and reranking read `Catalog.series`."""

    name = plural_name = "series"
    filter_fields = (FilterField("series", "series", label_template="series {}"),)
    shared_template = "is in the series {}"

    @property
    def column(self) -> LabelColumn:
        """The series of each movie."""
        return self.catalog.wiki.series
