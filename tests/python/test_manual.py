"""Runs the Python blocks of the manual. Those of a page share their names."""

import doctest
import re
from pathlib import Path

import pytest

import ossicle as oss

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"^```(python|pycon)\n(.*?)^```(?:\n<!-- prints\n(.*?)^-->)?", re.S | re.M)
PAGES = [
    page for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")) if BLOCK.search(page.read_text())
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page, capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, text, shown in BLOCK.findall(page.read_text()):
        if language == "python":
            exec(text, names)
            assert capsys.readouterr().out == shown
        else:
            test = doctest.DocTestParser().get_doctest(text, names, page.name, str(page), 0)
            result = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(
                test, clear_globs=False
            )
            assert result.failed == 0, capsys.readouterr().out
            names = test.globs


def test_the_packages_own_example_and_version():
    assert tuple(doctest.testmod(oss)) == (0, 4)
    assert f'version = "{oss.__version__}"' in (ROOT / "pyproject.toml").read_text()
