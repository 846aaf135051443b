"""Each lab fails untouched, passes when right, and names mistakes. `-k lab:pit` tests one lab."""

import pytest

from tests.labs.answers import blank, cases, right_answers, rows, wrong_answers
from tools.lab.catalog import LABS


def each(answers_of):
    return pytest.mark.parametrize("name, expected, texts", [
        pytest.param(name, expected, texts, id=f"lab:{name}:{expected}")
        for name in LABS for expected, texts in answers_of(name)])


@each(lambda name: [(cases(name).UNTOUCHED, blank(name))])
def test_an_untouched_lab_earns_no_mark(judged, name, expected, texts):
    verdict, said = judged(name, texts, marks=True)
    assert expected in said and "warning" not in said
    assert verdict.passed == []


@each(right_answers)
def test_a_right_answer_passes(judged, name, expected, texts):
    verdict, said = judged(name, texts)
    assert verdict.solved, said


@each(wrong_answers)
def test_a_mistake_gets_its_hint(judged, name, expected, texts):
    verdict, said = judged(name, texts)
    assert verdict.mistake, said
    assert expected in f"{verdict.mistake.observed} {verdict.mistake.hint}", said


@each(lambda name: rows(name, "LOSSES"))
def test_a_mistake_costs_only_the_parts_that_rest_on_it(judged, name, expected, texts):
    verdict, said = judged(name, texts, marks=True)
    lost = [part.name for part in LABS[name].parts if part.name not in verdict.passed]
    assert lost == expected, said
