import pytest

from course_tools.figure_test.baseline import Shown, differences, dumps, is_untested_picture, loads

FIGURES = {
    "图-1": Shown("alt '```'\naxes 1\n  title '## a'", "QUJD"),
    "b.2": Shown("alt 'b'", "RA=="),
}


def test_a_baseline_is_read_back_as_it_was_written():
    assert loads(dumps(FIGURES)) == FIGURES
    assert loads(dumps({})) == {}


@pytest.mark.parametrize(
    "text", ["", dumps(FIGURES)[:150], dumps(FIGURES)[:-40], dumps(FIGURES).replace("t 1", "t 2")]
)
def test_a_damaged_or_newer_baseline_is_refused(text):
    with pytest.raises(ValueError, match="damaged"):
        loads(text)


@pytest.mark.parametrize(
    ("drawn", "agrees"),
    [
        ("  check 1.001 -2.000; marks hide 20.0%", True),
        ("  check 1.004 -2.000; marks hide 20.0%", False),
        ("  check 1.000 -2.000", True),
        ("  check 1.000 -2.000; marks hide 60.0%", False),
        ("  check 1.000 -2.000; areas hide 1.0%; marks hide 20.0%", False),
        ("  check 1.000 -2.000; labels hide 4.0%; marks hide 20.0%", True),
        ("  check 1.000 -2.000; labels hide 15.0%; marks hide 20.0%", False),
    ],
)
def test_checks_and_hidden_shares_have_tolerances(drawn, agrees):
    assert (differences("  check 1.000 -2.000; marks hide 20.0%", drawn) == []) is agrees


@pytest.mark.parametrize(
    ("output", "untested"),
    [
        ({"data": {"image/svg+xml": ""}}, True),
        ({"data": {"image/png": ""}, "metadata": {"course_figure": {}}}, False),
        ({"data": {"image/png": "", "text/latex": "$x$"}}, False),  # a formula from sympy
        (
            {"data": {"text/html": '<img src="data:image/png;base64,AA" width="1" height="1">'}},
            True,
        ),
        ({"text": "printed"}, False),
    ],
)
def test_which_outputs_are_untested_pictures(output, untested):
    assert is_untested_picture(output) is untested
