"""The same C goes through the page's compiler and through that of `make lab`."""

import pytest

from tests.boot.support import make, precompiled
from tests.labs.answers import edited, rows, save, solution
from tests.web.c_styles import ONLY_FOR_GCC, REFUSED, REFUSED_BY_SOME_GCC, TAKEN
from tests.web.workbench import Workbench
from tools.lab.boot import Mistake
from tools.lab.build import Builder
from tools.lab.catalog import LABS
from tools.lab.check import check

PIT = solution("pit")["pit.c"]
BUILD = """
const [{build}, {downloadCourse, findLab}] = await Promise.all(
  ["build", "course"].map((name) => import(`./js/workbench/${name}.js`)));
const course = await downloadCourse();
const {kernel, messages} = await build(course, {"labs/pit.c": arguments[0]},
  findLab(course, "pit").check, new AbortController().signal);
return [kernel && [...new Uint8Array(kernel)], messages.filter((m) => m.severity === "error")];
"""


@pytest.fixture(scope="module")
def builder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("styles")
    make("lab-parts", precompiled(folder))
    return Builder(folder, folder / "answer")


@pytest.fixture
def bench(shared_page):
    return Workbench(shared_page).enter("pit")


def gcc_builds(style, builder, folder):
    try:
        return bool(builder.kernel(LABS["pit"], save({"pit.c": f"{PIT}{style}\n"}, folder), True))
    except Mistake:
        return False


def refusal(style, bench):
    """The page's first error, or None if it builds the kernel."""
    kernel, errors = bench.page.script(BUILD, f"{PIT}{style}\n")
    return None if kernel else errors[0]


def test_what_only_gcc_takes_is_refused_at_its_line_and_the_page_takes_the_blame(
        bench, builder, tmp_path):
    assert [style for style in ONLY_FOR_GCC if not gcc_builds(style, builder, tmp_path)] == []
    errors = {style: refusal(style, bench) for style in ONLY_FOR_GCC}
    assert {style: error for style, error in errors.items()
            if not error or error["line"] != PIT.count("\n") + 1
            or "is the obstacle, and make lab may accept" not in error["message"]} == {}


def test_what_make_lab_cannot_build_the_page_does_not_build(bench, builder, tmp_path):
    assert [style for style in REFUSED if gcc_builds(style, builder, tmp_path)] == []
    errors = {style: refusal(style, bench) for style in REFUSED + REFUSED_BY_SOME_GCC}
    assert {style: error for style, error in errors.items()
            if not error or "Only the page's compiler" in error["message"]} == {}


def test_a_volatile_is_read_even_if_its_value_is_not_used(bench):
    address = 0xFEE01234
    read = f"*(volatile uint32_t *){address}u;"
    kernel, _ = bench.page.script(BUILD, f"{PIT}void f(void) {{ {read} (void){read} }}")
    assert bytes(kernel).count(address.to_bytes(4, "little")) == 2


def test_what_both_take_means_the_same_in_both(bench, builder, tmp_path):
    """A false expression is an exception, and the verdict names its line."""
    definitions = "\n".join(text for text, _ in TAKEN)
    trials = "".join(f"if (!({truth})) __builtin_trap();\n" for _, truth in TAKEN)
    styles = edited("pit", "void pit_start(uint32_t divisor)\n{",
                    f"{definitions}\nvoid pit_start(uint32_t divisor)\n{{\n"
                    f"static int was_tried;\nif (!was_tried++) {{\n{trials}}}")
    verdict = check(LABS["pit"], save(styles, tmp_path), builder)
    assert verdict.solved, (verdict.lines(), builder.messages)

    # tests/labs puts these through make lab.
    users = [("user", texts) for _, texts in rows("user", "VARIANTS")]
    for lab, texts in [("pit", styles), *users]:
        bench.store({f"labs/{name}": text for name, text in texts.items()})
        bench.choose_lab(lab)
        assert bench.press("#check").endswith("is solved"), bench.findings()
