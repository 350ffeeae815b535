"""Countries of origin, from Wikidata."""

from seatmate.catalog.columns import LabelColumn
from seatmate.features.base import FilterField
from seatmate.features.labels import LabelFeature

# Adjectives that are also languages, such as French, select the language in a query.
_SYNONYMS = {
    "United States": "American, USA, US, America, United States of America",
    "United Kingdom": "British, UK, GB, Britain, Great Britain, England",
    "Argentina": "Argentine, Argentinian", "Australia": "Australian", "Austria": "Austrian",
    "Belgium": "Belgian", "Brazil": "Brazilian", "Canada": "Canadian", "Chile": "Chilean",
    "China": "Chinese", "Colombia": "Colombian", "Cuba": "Cuban",
    "Czech Republic": "Czech, Czechia",
    "Denmark": "Danish", "Egypt": "Egyptian", "Finland": "Finnish", "France": "French",
    "Germany": "German", "Greece": "Greek", "Hong Kong": "HK", "Hungary": "Hungarian",
    "India": "Indian", "Iran": "Iranian", "Ireland": "Irish", "Israel": "Israeli",
    "Italy": "Italian", "Japan": "Japanese", "Mexico": "Mexican", "Netherlands": "Dutch, Holland",
    "New Zealand": "NZ", "Nigeria": "Nigerian", "Norway": "Norwegian", "Philippines": "Philippine",
    "Poland": "Polish", "Romania": "Romanian", "Russia": "Russian", "Senegal": "Senegalese",
    "South Africa": "South African", "South Korea": "Korea, Korean, South Korean",
    "Soviet Union": "Soviet, USSR", "Spain": "Spanish", "Sweden": "Swedish", "Switzerland": "Swiss",
    "Taiwan": "Taiwanese", "Thailand": "Thai", "Turkey": "Turkish, Türkiye",
}  # fmt: skip
_NAMES_WITH_ARTICLE = ("United ", "Soviet ", "Czech ", "Netherlands", "Philippines")


class CountryFeature(LabelFeature):
    """A movie's countries of origin."""

    name = "country"
    plural_name = "countries"
    filter_fields = (
        FilterField(
            "country",
            "country",
            label_template="made in {}",
            bare_term_field="country",
            allows_alternatives=True,
        ),
    )
    synonyms = frozendict(
        {form: name for name, forms in _SYNONYMS.items() for form in forms.split(", ")}
    )
    narrower_names = frozendict(
        {
            "Czech Republic": ("Czechoslovakia",),
            "Germany": ("West Germany", "East Germany"),
            "Russia": ("Soviet Union",),
        }
    )
    preference_prior = 0.004
    max_list_fraction = 0.8
    movies_template = preference_template = "films from {}"
    is_period_specific = True
    similarity_weight = 0.5
    shared_template = "is from {}"
    is_reported = True
    max_reported_values = 8

    @property
    def column(self) -> LabelColumn:
        """The countries of each movie."""
        return self.catalog.wiki.countries

    def describe_value(self, value: int) -> str:
        """Return the country's name as it stands in a sentence: "the United Kingdom"."""
        name = super().describe_value(value)
        return f"the {name}" if name.startswith(_NAMES_WITH_ARTICLE) else name
