import numpy as np
import pytest

import course_utils as cu


@pytest.fixture
def check_edited_solution():
    """Check an exercise's solution after replacing one piece of its code."""

    def check(name, old, new):
        record, names = cu.exercise(name).record, {"np": np, "cu": cu}
        assert old in record.solution_code
        exec(record.solution_code.replace(old, new), names)
        return cu.exercise(name).check(names[record.function_name])

    return check


@pytest.fixture
def assert_passes():
    """Require that an exercise accepts an answer."""

    def check(name, answer):
        card = cu.exercise(name).check(answer)
        assert card.outcome == "correct", card

    return check


@pytest.fixture
def assert_refused():
    """Require that an exercise refuses an answer and, if a cause is given, names it."""

    def check(name, answer, cause):
        card = cu.exercise(name).check(answer)
        assert card.outcome == "wrong"
        assert cause is None or cause in " ".join(card.cause.split())

    return check
