import re

from tests.days_by_hand import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    broken = []
    for page in PAGES:
        for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", page.read_text(encoding="utf-8")):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((page.name, link))
    assert broken == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_the_code_on_the_solver_page_runs(capsys):
    page = (ROOT / "docs" / "solvers.md").read_text(encoding="utf-8")
    code = "\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL))
    names = {"__name__": "__main__"}
    exec(code.replace('run.save("patient.json")', ""), names)
    assert not names["run"].failed
    assert names["simulator"].done


def test_the_readme_repeats_the_figures_of_the_board():
    board = (ROOT / "leaderboard.md").read_text(encoding="utf-8")
    headlines = re.findall(
        r"`([\w-]+)` \| ([\d,.]+) \|( \S+%)?", PAGES[0].read_text(encoding="utf-8")
    )
    assert len(headlines) == 9
    for solver, cost, change in headlines:
        assert f"| {solver} | audited | {cost} |{change}" in board
