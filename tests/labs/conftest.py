"""One build folder for all the labs' tests that a worker runs."""

import pytest

from tests.boot.support import make, precompiled
from tests.labs.answers import save
from tools.lab.build import Builder
from tools.lab.catalog import LABS
from tools.lab.check import check


@pytest.fixture(scope="session")
def build(tmp_path_factory):
    folder = tmp_path_factory.mktemp("labs")
    make("lab-parts", precompiled(folder))
    return folder


@pytest.fixture
def judged(build, tmp_path):
    """Gives a verdict, and all that was said. Without `marks`, the first mistake ends the check."""
    def run(name, texts, marks=False):
        builder = Builder(build, tmp_path)
        verdict = check(LABS[name], save(texts, tmp_path), builder, marks)
        return verdict, builder.messages + "\n".join(verdict.lines())
    return run
