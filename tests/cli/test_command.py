import errno
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import skmanifoldcheck
from skmanifoldcheck import ManifoldCheck
from skmanifoldcheck.cli import main
from skmanifoldcheck.cli._arguments import EXAMPLES
from skmanifoldcheck.tables import prepare_table, read_example

MEASURED = ["length", "width", "mass"]


@pytest.fixture
def table(tmp_path, monkeypatch):
    """Two well-parted groups, a row with a gap, and text that a spreadsheet would run."""
    X = np.random.default_rng(0).normal(size=(80, 3)) + np.repeat([0, 12], 40)[:, None]
    frame = pd.DataFrame(X, columns=MEASURED).round(3)
    frame.insert(0, "name", ["=1+1", "@Zoë", *(f"bird {i}" for i in range(78))])
    frame["group"] = ["+small"] * 40 + ["large"] * 40
    frame.loc[5, "mass"] = None
    monkeypatch.chdir(tmp_path)
    frame.to_csv("birds.csv", index=False)
    return frame.dropna()


def forbid_fit(monkeypatch, error=AssertionError):
    def analyse(*_, **__):
        raise error

    monkeypatch.setattr("skmanifoldcheck.report._estimator.analyse", analyse)


def test_the_text_accounts_for_every_row_and_column(table, capsys):
    assert main(["birds.csv"]) == 0
    printed = " ".join(capsys.readouterr().out.split())
    for part in ("birds.csv", "79 used, 1 left out", "length, width and mass", "name (text)"):
        assert part in printed


def test_json_is_alone_on_standard_output_and_agrees_with_the_estimator(table, capsys):
    assert main(["birds.csv", "--json", "--no-standardize", "--seed", "3", "-o", "r.html"]) == 0
    printed = capsys.readouterr()
    summary = json.loads(printed.out)
    check = ManifoldCheck(standardize=False, random_state=3).fit(table[MEASURED])
    assert (summary["n_samples"], summary["n_features"], summary["n_clusters"]) == (79, 3, 2)
    assert summary["verdict"] == check.verdict_
    expected = json.loads(check.report_.to_json())["explained_variance_ratio"]
    assert summary["explained_variance_ratio"] == pytest.approx(expected)
    assert "Wrote r.html" in printed.err
    assert sorted(path.name for path in Path().iterdir()) == ["birds.csv", "r.html"]


def test_saved_rows_keep_text_as_text(table):
    assert main(["birds.csv", "--save-rows", "rows.csv"]) == 0
    rows = pd.read_csv("rows.csv")
    assert rows["file_row"].tolist() == (table.index + 2).tolist()
    assert rows["row"][:3].tolist() == ["'=1+1", "'@Zoë", "bird 0"]
    assert rows.groupby("label")["cluster"].nunique().to_dict() == {"'+small": 1, "large": 1}
    assert rows["pc1"].min() < 0 < rows["pc1"].max()


def summary_of(arguments, capsys):
    assert main([*arguments.split(), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_the_verdict_is_about_the_first_map(table, capsys):
    mixed = np.random.default_rng(1).normal(size=(len(table), 2))
    table.assign(u=mixed[:, 0], v=mixed[:, 1]).to_csv("both.csv", index=False)
    table[["name", "length", "width"]][::-1].to_csv("good.csv", index=False)
    bad = summary_of("both.csv --map u v --map good.csv", capsys)
    good = summary_of("both.csv --map good.csv --map u,v", capsys)
    assert bad["columns"] == good["columns"] == MEASURED
    assert bad["verdict"] == "misleading" != good["verdict"]


def test_the_flags_of_preparation(table, capsys):
    table.set_index("name")[MEASURED].T.to_csv("turned.csv")
    found = summary_of("turned.csv --transpose --normalize rank --standardize --metric l1", capsys)
    assert (found["n_samples"], found["columns"]) == (79, MEASURED)
    assert found["settings"].items() >= {"normalize": "rank", "metric": "l1"}.items()


@pytest.mark.parametrize("name", EXAMPLES)
def test_every_example_loads_whole(name):
    example = prepare_table(read_example(name))
    assert example.source.n_rows_left_out == 0
    assert set(example.source.columns_left_out) <= {"class"}
    assert len(example.X) >= 150


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("absent.csv", "does not exist"),
        (".", "not a file"),
        ("birds.csv --label colour", "'colour'"),
        ("birds.csv --exclude length,width", "two columns"),
        ("birds.csv -o birds.csv", "is the input"),
        ("birds.csv --save-rows ./birds.csv", "is the input"),
        ("birds.csv --save-rows link.csv", "is the input"),
        ("birds.csv -o other.xlsx", ".html"),
        ("birds.csv -o absent/report.html", "folder"),
        ("birds.csv -o .", "folder"),
        ("birds.csv --metric nearness", "'nearness'"),
        ("birds.csv --metric precomputed", "square"),
        ("birds.csv --normalize log", "negative"),
        ("birds.csv --map absent.csv", "does not exist"),
        ("birds.csv --map length", "2 or 3 columns"),
        ("birds.csv --average-by group", "leaves 2 rows"),
        ("absent.csv --map birds.csv --save-rows birds.csv", "is the input"),
    ],
)
def test_bad_input_ends_in_one_sentence_before_any_work(
    table, arguments, cause, capsys, monkeypatch
):
    forbid_fit(monkeypatch)
    os.link("birds.csv", "link.csv")
    assert main(arguments.split()) == 2
    printed = capsys.readouterr()
    assert printed.out == ""
    assert cause in printed.err
    assert printed.err.count("\n") == 1


@pytest.mark.parametrize(
    "arguments",
    [
        "",
        "a.csv --example wine",
        "--example beer",
        "a.csv --seed -1",
        "a.csv --alpha 5",
        "a.csv --encoding klingon",
        "a.csv --separator ::",
        "a.csv --decimal x",
    ],
)
def test_bad_arguments_end_in_one_sentence(arguments, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(arguments.split())
    assert capsys.readouterr().err.count("\n") == 1


def test_ctrl_c_is_quiet_and_keeps_an_earlier_output(table, tmp_path, capsys, monkeypatch):
    forbid_fit(monkeypatch, KeyboardInterrupt)
    (tmp_path / "r.html").write_text("earlier")
    assert main(["birds.csv", "-o", "r.html"]) == 130
    assert capsys.readouterr().err == "skmanifoldcheck: Stopped.\n"
    assert (tmp_path / "r.html").read_text() == "earlier"


def test_an_output_keeps_its_mode(table):
    Path("rows.csv").touch(mode=0o600)
    assert main(["birds.csv", "--save-rows", "rows.csv"]) == 0
    assert Path("rows.csv").stat().st_mode & 0o777 == 0o600
    assert len(pd.read_csv("rows.csv")) == 79


def test_a_full_disk_names_the_file_and_keeps_the_earlier_one(table, capsys, monkeypatch):
    def write_text(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    Path("rows.csv").write_text("earlier")
    monkeypatch.setattr(Path, "write_text", write_text)
    assert main(["birds.csv", "--save-rows", "rows.csv"]) == 2
    assert "No space left on device: 'rows.csv'" in capsys.readouterr().err
    assert sorted(path.name for path in Path().iterdir()) == ["birds.csv", "rows.csv"]
    assert Path("rows.csv").read_text() == "earlier"


def test_text_is_read_without_the_other_formats_libraries(table):
    code = "from skmanifoldcheck.cli import _run; _run.read_table('birds.csv')"
    command = [sys.executable, "-X", "importtime", "-c", code]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "clevercsv" in imported
    for library in ("pyarrow.parquet", "python_calamine", "openpyxl", "anndata", "scipy.io"):
        assert f" {library}\n" not in imported


@pytest.mark.parametrize(
    ("flag", "expected"), [("--help", "--save-rows"), ("--version", skmanifoldcheck.__version__)]
)
def test_help_and_version_import_nothing_slow(flag, expected):
    command = [sys.executable, "-X", "importtime", "-m", "skmanifoldcheck", flag]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert expected in done.stdout
    assert "argparse" in done.stderr
    assert "numpy" not in done.stderr


def test_the_report_is_the_same_without_the_packages_that_arm_linux_lacks(
    table, capsys, monkeypatch
):
    def report():
        assert main(["birds.csv", "--json", "-o", "r.html"]) == 0
        return json.loads(capsys.readouterr().out) | {"versions": None}

    expected = report()
    for name in ["gudhi", "openTSNE", *sys.modules]:
        if name.partition(".")[0] in ("gudhi", "openTSNE"):
            monkeypatch.setitem(sys.modules, name, None)
    assert report() == expected
