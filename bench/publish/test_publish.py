from pathlib import Path

import pytest
from publish import PAGES, updated
from tables import blocks_of
from verdicts import TARGETS, measured

PAGE = "".join((Path(__file__).resolve().parents[2] / name).read_text() for name in PAGES)


def test_the_pages_verdicts_follow_from_its_tables():
    assert updated(PAGE, "") == blocks_of(PAGE)
    assert [target.name for target in TARGETS if not measured(target, blocks_of(PAGE))] == []


def test_new_figures_replace_their_table_and_the_verdicts():
    table = (
        "| times as fast | step / stride-3 loop | step / memory floor |\n|---|--:|--:|\n"
        "| 10 | 0.50 (0.40-0.60) | 0.20 (0.10-0.30) |\n"
        "| 20 | 0.99 (0.90-1.10) | 0.95 (0.90-1.00) |\n"
        "| 30 | 12.0 (11.0-13.0) |  |\n"
    )
    before, after = blocks_of(PAGE), updated(PAGE, f"## Swirl\n\n{table}\n")
    assert after["Swirl"] == table
    assert "| Step / stride-3 loop | 1.2 | 0.50 to 12.0 | **short** for 10 |" in after["Targets"]
    assert "| Advance / better loop, 100,000 | 1 |  | not measured |" in after["Targets"]
    lost = [line for line in after["Losses"].splitlines() if line.startswith("| Swirl")]
    assert lost == ["| Swirl | step / stride-3 loop | 1 of 3 | 10 | 0.50 (0.40-0.60) |"]
    changed = {key for key in before if before[key] != after[key]}
    assert changed == {"Swirl", "Headline", "Targets", "Losses"}


@pytest.mark.parametrize("title, words", [("Machine", "every table"), ("Other", "no place")])
def test_figures_that_do_not_belong_are_refused(title, words):
    with pytest.raises(SystemExit, match=words):
        updated(PAGE, f"## {title}\n\n| CPU | another |\n")
