import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from modcirc.measurements.skill import skill
from modcirc.tasks.task import Metric


@given(st.integers(0, 40), st.integers(0, 40).filter(bool))
def test_the_interval_of_an_accuracy_is_wilsons(wrong, right):
    clean = np.array([1.0] * right + [-1.0] * wrong)
    found = skill(Metric.LOGIT_DIFFERENCE, clean, clean - 1, seed=0)
    assert found.interval == pytest.approx(tuple(binomtest(right, right + wrong).proportion_ci(method="wilson")))
