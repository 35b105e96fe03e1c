import re
from pathlib import Path

ROOT = Path(__file__).parents[3]
VARIABLE = re.compile(r"SIGHTLINE_[A-Z0-9_]*[A-Z0-9]\b")


def test_the_configuration_page_lists_exactly_the_variables_that_are_read():
    code = "".join(path.read_text() for path in (ROOT / "screening").rglob("*.py"))
    page = (ROOT / "docs" / "configuration.md").read_text()
    assert set(VARIABLE.findall(page)) == set(VARIABLE.findall(code))


def test_every_vendored_folder_has_its_licence_and_its_credit():
    credited = (ROOT / "CREDITS.md").read_text()
    for folder in (ROOT / "static" / "vendor").iterdir():
        assert list(folder.glob("LICENSE*")), folder
        assert f"static/vendor/{folder.name}" in credited
