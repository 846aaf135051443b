"""Orders the tests, and ends with one plain line of totals. Marks those that act on a machine, and
skips them by name on a QEMU that cannot be stepped."""

import inspect

import pytest

from tools.emulators.stepped import CannotStep

pytest.register_assert_rewrite("tests.boot.support")

ACTIONS = {"press", "set_key", "screenshot", "read_memory", "monitor", "qmp"}


def names_in(code):
    """The global names and attributes that the code uses, in its inner functions too."""
    inner = (names_in(constant) for constant in code.co_consts if inspect.iscode(constant))
    return set(code.co_names).union(*inner)


def names_reached_from(functions):
    """The names that these functions use, and those of every test helper that they call."""
    functions, reached = list(functions), set()
    for function in functions:
        names = names_in(function.__code__)
        reached |= names
        for helper in (inspect.unwrap(function.__globals__.get(name)) for name in names):
            if (inspect.isfunction(helper) and helper.__module__.startswith("tests.")
                    and helper not in functions):
                functions.append(helper)
    return reached


def pytest_itemcollected(item):
    """Gives the marker `acts`, so that nobody has to remember it."""
    fixtures = (getattr(item.module, name, None) for name in item.fixturenames)
    functions = map(inspect.unwrap, [item.function, *fixtures])
    names = names_reached_from(filter(inspect.isfunction, functions))
    if "SteppedQemu" in names and names & ACTIONS:
        item.add_marker("acts")


@pytest.hookimpl(tryfirst=True)  # before any shuffle
def pytest_collection_modifyitems(items):
    """The browser's tests come first. Then one worker takes them all and they share its browser,
    and no long test is left for the end, when the other workers would wait for it."""
    items.sort(key=lambda item: item.path.parent.name != "web")


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item, call):
    report = (yield).get_result()
    if call.excinfo and call.excinfo.errisinstance(CannotStep):
        file, line, name = item.location
        report.outcome = "skipped"
        report.longrepr = (file, line + 1, f"{name}: {call.excinfo.value}")


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter is None or hasattr(config, "workerinput"):
        return
    passed, failed, errors, skipped = (
        len(reporter.stats.get(kind, [])) for kind in ("passed", "failed", "error", "skipped"))
    print(f"{passed} passed, {failed + errors} failed" + (f", {skipped} skipped" * bool(skipped)))
