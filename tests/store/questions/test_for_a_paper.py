"""A question's table as LaTeX, and its chart as SVG."""

from xml.etree import ElementTree

import pytest

from tests.experiments import SCORE, SCORES, experiment

SVG = "{http://www.w3.org/2000/svg}"


def labelled(label):
    return experiment({label: SCORES["short"], "long": SCORES["long"]})


def saved(cli, tmp_path, name, *words):
    cli(*words, "-o", name)
    return (tmp_path / name).read_text("utf-8")


def test_the_table_is_a_tabular_with_its_sentences_as_comments(cli, folder, tmp_path):
    text = saved(cli, tmp_path, "t.tex", "compare", folder(*experiment()), *SCORE)
    assert "\n% short is 1.00 lower" in text
    assert r" & 95\% interval & " in text
    assert r"\textbf{$-$1.00} & $-$1.65 to $-$0.35 & 0.016" in text
    assert text.endswith("\\hline\n\\end{tabular}\n")


def test_a_name_is_no_latex_command(cli, folder, tmp_path):
    path = folder(*labelled("[a]--\\input{x}_&%^^5c"))
    text = saved(cli, tmp_path, "t.tex", "compare", path, *SCORE)
    written = r"{[}a]-{}-\textbackslash{}input\{x\}\_\&\%\textasciicircum{}\textasciicircum{}5c & "
    assert f"\n{written}" in text
    assert all(line.startswith("%") for line in text.splitlines() if r"\input" in line)


def test_the_chart_draws_the_interval_and_a_name_stays_text(cli, folder, tmp_path):
    label = "<script>a</script>&"
    path = folder(*labelled(label))
    words = "compare", path, *SCORE, "--baseline", "long"
    chart = ElementTree.fromstring(saved(cli, tmp_path, "c.svg", *words))
    assert {label, "−1.00", "−1.65"} <= {each.text for each in chart.iter(f"{SVG}text")}
    assert not list(chart.iter(f"{SVG}script"))
    [span] = chart.iterfind(".//*[@class='span']")
    assert (span.get("x1"), span.get("x2")) == ("0.0%", "78.8%")  # −1.65 to −0.35, of −1.65 to 0


@pytest.mark.parametrize("name", ["t.tex", "c.svg"])
def test_a_credential_in_a_name_is_masked(cli, folder, tmp_path, name):
    path = folder(*labelled("sk-ant-api03-LEAK" + "A1b2" * 10))
    assert "credentials masked" in cli("compare", path, *SCORE, "-o", name).err
    assert "LEAK" not in (tmp_path / name).read_text("utf-8")


def test_a_view_with_nothing_drawn_has_no_chart(cli, folder, tmp_path):
    words = "compare", folder(*experiment()), *SCORE, "--view", "prompts", "-o", "c.svg"
    assert "has no chart" in cli(*words, code=1).err
    assert not (tmp_path / "c.svg").exists()


def test_the_cost_plot_has_each_means_interval(cli, folder, tmp_path):
    words = "compare", folder(*experiment()), *SCORE, "--view", "cost"
    short = cli(*words, "--json").json[1]
    # Its prompts' means are 5, 7, 3 and 6: a standard error of 0.8539, and t(3) is 3.1824.
    assert (short["low"], short["high"]) == pytest.approx((2.5325, 7.9675), abs=1e-4)
    assert "2.53 ┤" in cli(*words).out
    assert "││\n" in cli(*words).out
    chart = ElementTree.fromstring(saved(cli, tmp_path, "c.svg", *words))
    assert len(chart.findall(".//*[@class='span']")) == 2


def test_a_matrix_is_shaded_by_its_figures(cli, folder, tmp_path):
    words = "agreement", folder(*experiment()), "analysis.score", "label", "--view", "counts"
    counts = [row["tasks"] for row in cli(*words, "--json").json]
    chart = ElementTree.fromstring(saved(cli, tmp_path, "c.svg", *words))
    shades = [float(each.get("fill-opacity")) for each in chart.iterfind("{*}rect[@class='shade']")]
    assert len(shades) == len(counts)
    assert shades.count(max(shades)) == counts.count(max(counts)) < len(counts)
