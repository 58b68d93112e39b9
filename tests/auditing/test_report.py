"""Regression tables, saved reports and `course audit`."""

import shutil
import subprocess
from html.parser import HTMLParser
from pathlib import Path

import docx
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import course_utils as cu
from course_engine.writing import files
from course_tools import main
from course_utils.auditing import wording

ODD = r"<b>pay</b> $_$ 50% & \input{x} #1 ~ μg"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.text, self.tags = "", []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def odd():
    """A header full of markup, large numbers, and a level with one row."""
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"dose": [0.5, 1.0] * 14 + [1.0, 2.0], "x": rng.normal(size=30)})
    data["y"] = 25_234 * (data["dose"] > 0.5) + rng.normal(0, 900, 30)
    return cu.audit("y ~ C(dose) + x", data, term="dose", labels={"y": ODD}, n_resamples=199, rng=1)


@pytest.fixture(scope="module")
def saved(odd, tmp_path_factory):
    return odd.save(tmp_path_factory.mktemp("report"))


@settings(max_examples=200, derandomize=True)
@given(st.floats(1e-6, 1e14), st.sampled_from([-1, 1]))
def test_a_number_keeps_three_digits_and_has_no_exponent(size, sign):
    text = wording.number(sign * size)
    assert "e" not in text
    assert float(text.replace(",", "").replace("−", "-")) == approx(sign * size, rel=0.005)


def test_the_table_agrees_with_statsmodels():
    data, formulas = cu.load("cement"), ["y ~ x1", "y ~ x2 + x1"]
    cells = cu.regression_table([cu.ols(f, data) for f in formulas], labels={"x1": "Lime"}).cells
    assert [name for name in cells[""] if name][:4] == ["Response", "Lime", "x2", "Intercept"]
    at = cells.index[cells[""] == "Lime"][0]
    for formula, column in zip(formulas, ["Model 1", "Model 2"], strict=True):
        fit = smf.ols(formula, data).fit()
        low, high = fit.conf_int().loc["x1"]
        expected = [f"{fit.params['x1']:.2f}", f"({low:.2f} to {high:.2f})"]
        assert cells[column][at : at + 2].tolist() == expected
        assert cells[column][-3:].tolist() == [
            "13",
            f"{fit.rsquared:.3f}",
            f"{fit.rsquared_adj:.3f}",
        ]
    assert cells.loc[at + 2, "Model 1"] == "p = 0.005"
    assert cells.loc[at + 3, "Model 1"] == ""


def test_names_are_readable():
    formula = (
        "body_mass_g ~ C(species, contr.treatment('Gentoo')) + np.log(bill_depth_mm) * sex"
        " + I(bill_length_mm**2)"
    )
    fit = cu.ols(formula, cu.load("penguins"), missing="drop")
    table = cu.regression_table(fit, labels={"bill_depth_mm": "depth", "bill_length_mm": "Length"})
    expected = {"Species Adelie against Gentoo", "log(depth) × sex male against female", "Length²"}
    assert expected <= set(table.cells[""])


def test_a_table_takes_fits_bootstraps_and_audits_and_says_which(odd):
    arrays = cu.ols([1, 2, 3, 5], [2, 3, 7, 8])
    table = cu.regression_table({"A": arrays, "B": odd.bootstrap, "C": odd}, show="se")
    assert "the classical t test (A)" in table.note
    assert table.cells["B"].equals(table.cells["C"])
    with pytest.raises(ValueError, match="Model 1 is a str"):
        cu.regression_table(["y ~ x"])


def test_the_page_stands_alone_and_keeps_labels_as_text(odd, saved):
    for html in [
        (saved / "report.html").read_text("utf-8"),
        odd._repr_html_(),
        odd.table.to_html(),
    ]:
        page = Page(html)
        assert ODD in page.text
        assert "unbounded" in page.text
        assert "e+0" not in page.text
        assert not {"b", "script", "link"} & {tag for tag, _ in page.tags}
        for _, image in (found for found in page.tags if found[0] == "img"):
            assert image["src"].startswith("data:image/png") and image["alt"]
    assert "Dose 1 against 0.5" in Page(odd.table.to_html()).text


def test_the_word_file_holds_the_paragraph_the_table_and_the_figures(odd, saved):
    document = docx.Document(saved / "report.docx")
    assert odd.paragraph in [paragraph.text for paragraph in document.paragraphs]
    rows = [[cell.text for cell in row.cells] for row in document.tables[0].rows]
    assert rows[1:] == odd.table.cells.to_numpy().tolist()
    assert len(document.inline_shapes) == len(odd.figures) == len([*saved.glob("figures/*.pdf")])


def test_latex_gets_no_command_from_a_label(saved):
    latex = (saved / "table.tex").read_text("utf-8")
    assert r"\$\_\$ 50\% \& \textbackslash{}input\{x\} \#1 \textasciitilde{} $\mu$g" in latex


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_table_compiles(saved, tmp_path):
    start = r"\documentclass{article}\usepackage{array,booktabs,longtable}\begin{document}"
    table = (saved / "table.tex").read_text("utf-8")
    (tmp_path / "paper.tex").write_text(f"{start}\n{table}\\end{{document}}", "utf-8")
    command = ["pdflatex", "-halt-on-error", "paper.tex"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout
    assert b"Overfull" not in log


def test_an_unbounded_interval_is_drawn_as_such(odd):
    assert [text.get_text() for text in odd.figure("estimate").axes[0].texts] == ["", "unbounded"]


def test_nothing_is_overwritten(odd, saved, tmp_path):
    before = (saved / "report.html").read_bytes()
    with pytest.raises(FileExistsError):
        odd.save(saved)
    for write in (odd.table.to_html, odd.table.to_latex, odd.table.to_docx):
        with pytest.raises(FileExistsError):
            write(saved / "report.html")
    assert (saved / "report.html").read_bytes() == before


def test_a_failed_save_leaves_no_file(tmp_path):
    (tmp_path / "figures").write_text("mine")
    with pytest.raises(OSError):
        files.create({tmp_path / "report.html": b"", tmp_path / "figures" / "fit.png": b""})
    assert [path.name for path in tmp_path.iterdir()] == ["figures"]


def test_the_command_reads_a_chinese_workbook(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(1)
    table = pd.DataFrame({"品种": [*"甲乙" * 15], "产量 (kg)": rng.normal(10, 1, 30).round(2)})
    table.loc[3, "产量 (kg)"] = -999
    table.to_excel("田.xlsx", index=False)
    Path("audit_1").mkdir()
    command = ["audit", "田.xlsx", "`产量 (kg)` ~ 品种", "--read", "na_values=[-999]"]
    refused = CliRunner().invoke(main, command)
    assert refused.exit_code == 1 and "--missing drop" in refused.output
    done = CliRunner().invoke(main, [*command, "--missing", "drop", "--label", "品种", "variety"])
    assert done.exit_code == 0, done.output
    assert not any(Path("audit_1").iterdir())
    page = Page(Path("audit_2/report.html").read_text("utf-8"))
    assert "产量 (kg) on variety to 29 rows" in page.text
    again = CliRunner().invoke(main, [*command, "--missing", "drop", "--out", "audit_2"])
    assert "exists already" in again.output
