import re
from pathlib import Path

import pytest

from inspector.tracker import RuleBook
from inspector.tracker.cache.rules import Rules

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "sample_sessions/README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def test_the_python_examples_run(capsys):
    exec("\n".join(examples("docs/python-api.md", "python")), {})
    assert "rewritten at messages[1]" in capsys.readouterr().out


def test_the_rules_page_has_a_working_override_and_every_field():
    rules = RuleBook(*examples("docs/providers.md", "toml"))
    assert (rules.rules("shop-chat").kind, rules.rules("any", "gpu.example.com").step) == ("marker", 16)
    page = (ROOT / "docs/providers.md").read_text("utf-8")
    assert [name for name in Rules.__struct_fields__ if f"`{name}`" not in page] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
