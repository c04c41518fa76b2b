"""The manual's `python` blocks run; its `pycon` blocks are doctests."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("docs/methods/*.md")]
CODE = {
    page.name: "".join(re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.M | re.S))
    for page in PAGES
}


@pytest.mark.parametrize("page", sorted(page for page, code in CODE.items() if code))
def test_the_code_of_a_page_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(compile(CODE[page], page, "exec"), {})
