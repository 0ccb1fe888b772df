"""The HTML report, as a colleague sees it in a real Chromium."""

import os
from pathlib import Path

import pytest

from tests import chromium
from tests.builders import fair, steps, write_json
from tests.experiments import experiment, failed, voted
from tests.store.output.traces import SHOWN, marked_up, rich
from tests.store.transfer.test_masked import debate, llm_council, mallm

SCORE = ("--metric", "analysis.score", "--baseline", "short")
# The lowest contrast, as WCAG reckons it, between any text and the colours behind it.
LOWEST_CONTRAST = """() => {
  const pen = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
  const brightness = colours => {
    for (pen.fillStyle of colours) pen.fillRect(0, 0, 1, 1);
    const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map(v => (v / 255) ** 2.2);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = e => e ? [...behind(e.parentElement), getComputedStyle(e).backgroundColor] : [];
  const hasText = e => [...e.childNodes].some(node => node.data?.trim());
  return Math.min(...[...document.querySelectorAll("body *")].filter(hasText).map(e => {
    const ratio = brightness([getComputedStyle(e).color]) / brightness(behind(e));
    return Math.max(ratio, 1 / ratio);
  }));
}"""


@pytest.fixture(scope="module")
def browser():
    if chromium.find_program() is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(chromium.INSTALL_HINT)
    with chromium.launched() as started:
        yield started


@pytest.fixture
def opened(browser, cli):
    """Runs a command with `-o` and opens its page, which must ask for nothing and break no rule."""
    context = browser.new_context(offline=True, viewport={"width": 1200, "height": 900})
    events, path = [], Path("page.html").absolute()
    context.on("request", lambda asked: asked.url == path.as_uri() or events.append(asked.url))
    context.on("console", lambda message: events.append(message.text))

    def open_(*words):
        cli(*words, "-o", path, "--force")
        page = context.new_page()
        page.goto(path.as_uri())
        return page

    yield open_
    context.close()
    assert events == []


def texts(page, selector):
    return [" ".join(text.split()) for text in page.locator(selector).all_text_contents()]


def part(page, title):
    return page.locator("section").filter(has=page.locator(f"h2:text-is({title!r})"))


def centres(page, selector):
    boxes = [each.bounding_box() for each in page.locator(selector).all()]
    return [(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2) for box in boxes]


def test_a_task_has_its_graph_votes_analysis_rounds_and_usage(opened, source):
    page = opened("export", source(run := fair()), run.id)
    assert page.title() == f"Village fair · pair · {run.id[:8]}"
    assert texts(page, ".graph .box span") == ["Pick a date", "Book the hall", "Hire a band"]
    assert page.locator(".graph .arrow").count() == 3
    assert texts(part(page, "Votes"), "tbody tr")[0] == "agent 2 o3 2 ★ winner"
    assert texts(part(page, "Analysis"), "strong") == ["agreed"]
    rounds = texts(part(page, "Rounds"), "tbody tr")
    assert rounds[0] == "1 claude-sonnet-4-5 3 steps 3 +1 −1 3 same"
    assert "round 0 2 2,000 200 0 0 0 2,200 20.0s 10s $0.0073" in texts(part(page, "Usage"), "tr")
    page.get_by_role("link", name="Usage").click()
    assert part(page, "Usage").bounding_box()["y"] == pytest.approx(0, abs=1)


def test_a_vote_bar_is_as_long_as_its_share(opened, folder):
    bars = part(opened("export", folder(run := fair()), run.id), "Votes").locator(".bar rect")
    track, winner, _, loser = (bar.bounding_box()["width"] for bar in bars.all())
    assert (winner / track, loser / track) == pytest.approx((2 / 3, 1 / 3), abs=0.01)


def test_raw_exchanges_are_folded_until_they_are_clicked(opened, folder):
    raw = part(opened("export", folder(run := fair()), run.id), "Raw exchanges")
    prompt, last = raw.locator("pre").first, raw.locator("pre").last
    assert not prompt.is_visible()
    raw.get_by_text("agent 1, round 0").click()
    assert prompt.inner_text() == "You are planner 1.\n    Round 0.  \n"
    assert not last.is_visible()
    raw.get_by_label("Unfold all").check()
    assert last.evaluate("element => element.checkVisibility()")


def test_a_models_tables_lists_and_code_are_drawn(opened, folder):
    page = opened("export", folder(run := rich()), run.id)
    assert texts(page, ".quote td") == ["Hall", "2*3"]
    assert page.locator(".quote td").last.evaluate("e => getComputedStyle(e).textAlign") == "right"
    assert texts(page, ".quote ol ul em") == ["stressed"]
    assert page.locator(".quote pre code").inner_text() == 'if a < b:\n    print("`**<x>**`")\n'
    assert texts(page, ".quote .keyword") == ["if"]
    assert texts(page, "h1") == ["Village fair"]


@pytest.mark.parametrize("command", ["export", "diff", "compare", "bias", "models"])
def test_trace_text_never_becomes_markup(opened, folder, command):
    root = folder(one := marked_up(), other := marked_up(day=1))
    words = {"export": [one.id, other.id], "diff": [one.id, other.id], "compare": ["--metric=cost"]}
    page = opened(command, root, *words.get(command, ()))
    assert SHOWN in page.locator("main").text_content()
    assert page.locator("script, img, body style, [onclick], [onerror], [style]").count() == 0
    assert page.locator("a:not([href^='#r'])").count() == 0
    assert page.title() not in ("ran", "1")


def test_the_policy_alone_would_stop_scripts_styles_and_loading(browser, cli, folder, tmp_path):
    cli("export", folder(run := fair()), run.id, "-o", path := tmp_path / "page.html")
    (tmp_path / "dot.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" width="9"/>')
    extra = "<script>document.title='ran'</script><style>h1{display:none}</style><img src=dot.svg>"
    guarded = path.read_text().replace("<main>", f"<main>{extra}")
    results = []
    for text in (guarded, guarded.replace("Content-Security-Policy", "nothing")):
        path.write_text(text)
        with browser.new_page(offline=True) as page:
            page.goto(path.as_uri())
            loaded = page.locator("img").evaluate("image => image.naturalWidth > 0")
            results.append([page.title() == "ran", page.locator("h1").is_hidden(), loaded])
    assert results == [[False] * 3, [True] * 3]


@pytest.mark.parametrize(
    ("media", "scheme", "is_dark"),
    [("screen", "light", False), ("screen", "dark", True), ("print", "dark", False)],
)
def test_text_is_legible_in_light_dark_and_print(opened, folder, media, scheme, is_dark):
    root = folder(one := rich(), other := failed("Gala", "long"), voted(1, [((1, 2, 3), 3)]))
    for words in (["export", one.id, other.id], ["diff", one.id, other.id], ["bias"]):
        page = opened(words[0], root, *words[1:])
        page.emulate_media(media=media, color_scheme=scheme)
        paper = page.evaluate("getComputedStyle(document.documentElement).backgroundColor")
        assert (paper != "rgb(255, 255, 255)") == is_dark
        assert page.evaluate(LOWEST_CONTRAST) >= 4.5


def test_print_has_only_the_folds_that_were_opened(opened, folder):
    page = opened("export", folder(run := fair()), run.id)
    part(page, "Rounds").locator("summary").first.click()
    page.emulate_media(media="print")
    assert page.locator("details:visible").count() == 1
    assert page.locator("nav").is_hidden()
    assert part(page, "Raw exchanges").is_hidden()


@pytest.mark.parametrize(("media", "width"), [("screen", 375), ("print", 680)], ids=["phone", "A4"])
def test_nothing_is_wider_than_a_phone_or_a_sheet_of_paper(opened, folder, media, width):
    long = fair("x" * 300)
    long.votes[0]["justification"] = f"{'y' * 300}\n\n```\n{'z' * 300}\n```"
    long.plan["steps"] = steps("Start", *((f"Step {number}", 1) for number in range(30)))
    root = folder(long, other := fair(label="w" * 90), *experiment())
    for words in (["export", long.id], ["diff", long.id, other.id], ["compare", *SCORE]):
        page = opened(words[0], root, *words[1:])
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") == width


def test_several_tasks_follow_a_table_of_them(opened, folder):
    root = folder(one := fair(), other := failed("Gala", "long"))
    page = opened("export", root, one.id, other.id, "--format", "html")
    assert sorted(texts(page, "h1")) == ["2 tasks", "Gala", "Village fair"]
    assert f"{one.id[:8]} Village fair pair ✓ completed agent 2 $0.036" in texts(page, "header tr")
    assert "429 Too Many Requests" in texts(page, "dd")


@pytest.mark.parametrize("write", [llm_council, mallm, debate])
def test_the_other_formats_have_a_page_too(opened, cli, tmp_path, write):
    write_json(tmp_path / "runs/a.json", write("Which boat?", "Take the **ketch**."))
    page = opened("export", "runs", cli("ls", "runs", "--json").json[0]["task_id"])
    assert {"Prompt", "Final answer", "Rounds"} < set(texts(page, "h2"))
    assert "ketch" in texts(part(page, "Rounds"), "details strong")
    assert "not recorded" in part(page, "Usage").inner_text()
    assert str(tmp_path) not in page.content()


def test_a_comparison_marks_what_differs_in_the_order_given(opened, folder):
    one, other = fair(label="short"), fair(label="long", day=1)
    other.plan["steps"][1]["description"] = "Sign the rental contract and pay the balance."
    page = opened("diff", folder(one, other), other.id[:8], one.id[:8])
    assert texts(part(page, "Set differently"), "tbody tr") == ["configuration.label long short"]
    assert (texts(page, "del"), texts(page, "ins")) == (["balance"], ["deposit"])
    assert page.locator(".graph").count() == 2


def test_long_labels_keep_what_differs_and_leave_the_chart_in_sight(opened, folder):
    labels = [f"sums_oak-8B_persona_{'thoughtful+' * 8}shy_agents{n}_rounds3" for n in (3, 5)]
    runs = [fair(f"Fair {n}", label, day=n) for n in range(3) for label in labels]
    page = opened("compare", folder(*runs), "--metric", "tokens")
    names = page.locator("table").first.locator("td[title]").all()
    assert [name.get_attribute("title") for name in names] == labels
    assert ["agents5" in name.inner_text() for name in names] == [False, True]
    assert page.locator(".scroll").first.evaluate("box => box.scrollWidth <= box.clientWidth")


def test_an_interval_and_the_cost_plot_are_drawn_to_scale(opened, cli, folder):
    page = opened("compare", root := folder(*experiment()), *SCORE)
    gap = cli("compare", root, *SCORE, "--json").json[1]
    [(zero, _)], [(dot, _)] = centres(page, ".reference"), centres(page, ".interval circle")
    length = page.locator(".interval .span").evaluate("line => line.getBBox().width")
    span = gap["difference_high"] - gap["difference_low"]
    assert (dot - zero) / length == pytest.approx(gap["difference"] / span, abs=0.02)
    assert texts(page, ".point") == ["A", "B"]
    (_, short), (_, long) = centres(page, ".point circle")
    assert long < short


def test_a_matrix_is_darkest_where_its_figure_is_largest(opened, folder):
    page = opened("bias", folder(*(voted(day, [((1, 2, 3), 3), ((1, 2, 3), 1)]) for day in (1, 2))))
    assert texts(page, ".matrix .shade-6") == ["2/2", "2/2"]
    assert texts(page, ".matrix .shade-0") == ["0/2", "0/2"]


@pytest.mark.parametrize(("command", "drawn"), [("rounds", ".bar"), ("stability", ".lines td")])
def test_the_other_sheets_have_a_page_too(opened, cli, folder, command, drawn):
    page = opened(command, root := folder(*experiment()))
    assert cli(command, root).out.splitlines()[0] in texts(page, ".opening p")
    assert page.locator(drawn).count()
