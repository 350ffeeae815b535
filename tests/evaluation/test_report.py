"""The Markdown reports."""

import re
from dataclasses import replace

import pytest

from seatmate import InputError, StorageError
from seatmate.evaluation.messages import CHINESE
from seatmate.evaluation.metrics import Estimate
from seatmate.evaluation.report import write_report
from seatmate.evaluation.verdict import PairedDifference, PopularityTradeoff, RunScore, Verdict
from support.faults import simulate_full_disk


def render_reports(evaluation, directory):
    return [path.read_text(encoding="utf-8") for path in write_report(evaluation, directory)]


def test_both_languages_have_same_figures(starter_evaluation, tmp_path):
    english, chinese = render_reports(replace(starter_evaluation, data="M*A*S*H | <b>"), tmp_path)

    def get_blend_rows(text):
        return [line for line in text.splitlines() if line.startswith("| blend |")]

    assert len(get_blend_rows(english)) == 7
    assert get_blend_rows(english) == get_blend_rows(chinese)
    assert "平均流行度" in chinese
    assert r"M\*A\*S\*H \| \<b\>" in english
    assert "<circle" in (tmp_path / "chart.svg").read_text(encoding="utf-8")


def test_both_languages_start_with_verdict(medium_evaluation, tmp_path):
    english, chinese = render_reports(medium_evaluation, tmp_path)
    assert english.split("\n\n")[1:4] == medium_evaluation.verdict.format_sentences()
    assert chinese.split("\n\n")[1:4] == medium_evaluation.verdict.format_sentences(CHINESE)
    assert "已知全部历史评分时" in chinese
    assert not re.search("[一-鿿] [一-鿿]", chinese)


@pytest.mark.parametrize("failing_call", [1, 4])
def test_failed_write_preserves_previous_report(medium_evaluation, tmp_path, failing_call):
    directory = tmp_path / "out"
    write_report(replace(medium_evaluation, data="earlier"), directory)
    expected = {path: path.read_bytes() for path in directory.iterdir()}
    with simulate_full_disk(failing_call), pytest.raises(StorageError, match="No space"):
        write_report(medium_evaluation, directory, overwrite=True)
    assert {path: path.read_bytes() for path in directory.iterdir()} == expected


def test_existing_file_is_not_overwritten_by_default(medium_evaluation, tmp_path):
    (path := tmp_path / "report.zh.md").write_text("original")
    with pytest.raises(InputError, match="exists already"):
        write_report(medium_evaluation, tmp_path)
    assert path.read_text() == "original"
    assert not (tmp_path / "report.md").exists()


def test_run_labels_are_escaped(medium_evaluation, tmp_path):
    runner_up = RunScore("<b>", 0.2)
    verdict = Verdict(
        told=None,
        metric="NDCG",
        winner=RunScore("*a*", 0.4),
        lead=PairedDifference(runner_up, Estimate(0.2, 0.1, 0.3), 40, True),
        trade=PopularityTradeoff("<b>", 0.5, 0.1),
        echoes=(RunScore("<b>", 1),),
    )
    for text in render_reports(replace(medium_evaluation, verdicts=[verdict]), tmp_path):
        assert not re.search(r"\*a\*|<b>", text)
