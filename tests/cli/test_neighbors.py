"""The `neighbors` and `similar` commands."""

import pytest


def test_commands_show_weights_rank_changes_and_derivations(rated_profile, cli):
    users = cli.json("neighbors")
    assert users[0]["weight"] > users[-1]["weight"]
    steps = cli.json("neighbors", users[0]["id"], "--check")["steps"]
    assert steps[-1]["value"] == pytest.approx(users[0]["similarity"])
    assert "shrinkage" in cli("similar", "Aliens", "--check", "Alien (1979)").stdout
    assert "joined" in {row["move"] for row in cli.json("neighbors", "--moves")}
    assert cli("neighbors", "--check").returncode == 2
