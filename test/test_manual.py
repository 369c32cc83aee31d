import re
import runpy

import pytest

from social_metrics.cli.main import COMMANDS, main
from social_metrics.core.files import shipped

PAGES = [shipped("README.md"), *sorted(shipped("docs").glob("*.md"))]


@pytest.mark.parametrize("name", ["settings", "columns"])
def test_a_generated_page_is_current(name):
    expected = runpy.run_path(str(shipped("tools", "reference.py")))[f"{name}_page"]()
    assert shipped("docs", f"{name}.md").read_text() == expected, "run: ./dev ros python tools/reference.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_benchmarks_exist(page):
    text = page.read_text()
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        file = page.parent / target if target else page
        assert file.exists(), target
        headings = re.findall(r"^#+ (.*)", file.read_text(), re.MULTILINE) if anchor else []
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
    for names in re.findall(r"\./dev bench((?: [a-z_]+)+)(?:`|$)", text, re.MULTILINE):
        assert all(shipped("benchmark", f"{name}.py").exists() for name in names.split()), names


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text()] == []


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help_with_an_example(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([*command.split(), "-h"])
    assert capsys.readouterr().out.count(f"social-metrics {command}") >= 2
