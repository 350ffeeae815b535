"""The `explain --what-if` option."""


def test_what_if_option_reports_a_prediction_per_rating(rated_profile, cli):
    records = cli.json("explain", "Aliens", "--what-if", "Alien (1979)")
    assert [row["given"] for row in records if row["is_actual"]] == [4.5]
    assert records[1]["predicted"] < records[-1]["predicted"]
