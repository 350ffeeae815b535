"""The registry of features, and their instances for one catalog."""

from collections.abc import Iterator
from typing import cast

from seatmate.catalog.movies import Catalog
from seatmate.features.base import Feature, FilterField
from seatmate.features.country import CountryFeature
from seatmate.features.credits import ActorFeature, DirectorFeature, PersonFeature
from seatmate.features.era import EraFeature
from seatmate.features.genre import GenreFeature
from seatmate.features.language import DetectedLanguageFeature, LanguageFeature
from seatmate.features.series import SeriesFeature
from seatmate.features.subject import SubjectFeature

# Sentences, reports and the design matrix list features in this order. Each `preference_prior` and
# `design_scale` comes from trials on held-out users; the other attributes are design choices.
FEATURES: tuple[type[Feature], ...] = (
    PersonFeature,
    SeriesFeature,
    DirectorFeature,
    ActorFeature,
    GenreFeature,
    EraFeature,
    LanguageFeature,
    DetectedLanguageFeature,
    CountryFeature,
    SubjectFeature,
)


def list_filter_fields() -> list[tuple[type[Feature], FilterField]]:
    """Return every field of `Filters` that refers to a feature, with that feature's class."""
    return [(feature, field) for feature in FEATURES for field in feature.filter_fields]


def list_design_scales() -> list[tuple[str, float]]:
    """Return (name, `design_scale`) for the features that the cold-start regression reads."""
    return [(feature.name, feature.design_scale) for feature in FEATURES if feature.design_scale]


class FeatureSet:
    """An instance of each of `FEATURES` for `catalog`. Iteration skips unavailable features."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self._features = {feature_class: feature_class(catalog) for feature_class in FEATURES}

    def __getitem__[F: Feature](self, feature_class: type[F]) -> F:
        return cast(F, self._features[feature_class])

    def __iter__(self) -> Iterator[Feature]:
        return (feature for feature in self._features.values() if feature.is_available)
