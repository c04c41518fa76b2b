import bz2
import gzip
import lzma
from datetime import date
from functools import partial
from io import StringIO
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from numpy import testing

from skmanifoldcheck.tables import NO_LABEL, _file, _sheet, prepare_table, read_table
from tests.tables.files import workbook, zipped

pytestmark = pytest.mark.filterwarnings("error")
assert_allclose = partial(testing.assert_allclose, rtol=1e-12, atol=1e-12)
N = 40
RNG = np.random.default_rng(0)
NUMBERS = pd.DataFrame(
    {
        "length": RNG.normal(40, 5, N).round(2),
        "Größe": RNG.normal(0, 1, N).round(3),
        "mass": RNG.normal(1200, 400, N).round(),
    }
)
TABLE = pd.concat([pd.Series(["Adélie", "Gentoo"] * (N // 2), name="species"), NUMBERS], axis=1)
CLEAN = TABLE.to_csv(index=False, lineterminator="\n")
HEADER, *LINES = CLEAN.splitlines(keepends=True)
BODY = "".join(LINES)
ROWS = [list(TABLE.columns), *TABLE.to_numpy().tolist()]


@pytest.fixture
def read(save):
    """The measurements of a file in their own units, with the account of everything else."""

    def read(content, *, label=None, columns=(), exclude=(), **hints):
        table = read_table(save(content), **hints)
        options = {"standardize": False, "normalize": None, "columns": columns, "exclude": exclude}
        prepared = prepare_table(table, label, **options)
        names = list(prepared.columns)
        values = prepared.X
        if set(names) <= set(table):
            values = values + table[names][prepared.positions >= 0].astype(float).mean().to_numpy()
        return SimpleNamespace(
            frame=pd.DataFrame(values, prepared.row_names, names),
            labels=prepared.labels,
            **vars(prepared.source),
        )

    return read


def with_cell(text, row=7, column="length"):
    table = TABLE.astype(object)
    table.loc[row, column] = text
    return table


def formatted(column, spec, **options):
    return TABLE.assign(**{column: TABLE[column].map(spec.format)}).to_csv(index=False, **options)


SEMICOLONS = TABLE.to_csv(index=False, sep=";", decimal=",")
SAME_TABLE = {
    "clean": CLEAN,
    "joined": "".join([HEADER, *LINES[:15], HEADER, *LINES[15:]]),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "zip": zipped({"birds.csv": CLEAN, "__MACOSX/._birds.csv": "\0", "README.txt": "Birds"}),
    "bars": CLEAN.replace(",", "|"),
    "aligned": TABLE.to_string(index=False),
    "spaces after commas": CLEAN.replace(",", ", "),
    "quoted": TABLE.to_csv(index=False, quoting=1),
    "decimal commas": SEMICOLONS,
    "quoted decimal commas": TABLE.to_csv(index=False, decimal=","),
    "thousands commas": formatted("mass", "{:,.0f}"),
    "thousands points": formatted("mass", "{:,.1f}", sep=";").translate({44: 46, 46: 44}),
    "units": formatted("length", "{} mm"),
    "currency": formatted("mass", "${:,.2f}"),
    "minus sign": CLEAN.replace("-", "\N{MINUS SIGN}"),
    "title": 'Birds, "all" of them; 2024\n\n' + CLEAN,
    "title on two lines": '"Birds\nof 2024",,,\n' + CLEAN,
    "export details": "Station,4\nGain,2.5\nRuns,40\nOffset,0\n" + CLEAN,
    "comments": "# by hand\n# in grams\n" + CLEAN,
    "separator line": "sep=;\n" + SEMICOLONS,
    "group names": "bird,size,size,weight\n" + CLEAN,
    "units row": HEADER + ",mm,cm,g\n" + BODY,
    "empty rows": HEADER + "\n,,,\n" + "  \n".join(LINES) + ",,,\n\n",
    "empty columns": "".join(f",{line.strip()},\n" for line in [HEADER, *LINES]),
    "totals": CLEAN + "Total,1,2,3\nMean,4,5,6\nSD,1,1,1\n\nSource: field notes\n",
    "totals in French": CLEAN + "Somme," + ",".join(map(str, NUMBERS.sum())),
    "pandas index": TABLE.to_csv(),
    "shuffled index": TABLE.set_axis(RNG.permutation(900)[:N]).to_csv(),
    "R row names": TABLE.to_csv(index_label=False, sep=" "),
    "workbook": workbook(Data=ROWS),
    "workbook with notes": workbook(
        Notes=[["Measured in", 2024]], Data=[["Birds"], [], *([None, *row] for row in ROWS)]
    ),
    "numbers typed as text": workbook(Data=[line.split(";") for line in SEMICOLONS.splitlines()]),
    "feather": TABLE.to_feather,
    "parquet": TABLE.to_parquet,
    "parquet with an index": TABLE.set_index("species").to_parquet,
}


@pytest.mark.parametrize("name", SAME_TABLE)
def test_a_file_reads_the_same_however_it_was_saved(read, name):
    table = read(SAME_TABLE[name])
    assert list(table.frame.columns) == list(NUMBERS.columns)
    assert_allclose(table.frame, NUMBERS)
    assert table.labels.tolist() == TABLE["species"].tolist()
    assert table.n_rows_left_out == 0


def test_skipped_rows_are_told_and_rows_keep_the_files_numbers(read):
    table = read("Birds\n\n" + CLEAN + "Total,1,2,3\n")
    assert table.frame.index[0] == table.lines[0] == 4
    assert "names in row 3" in table.notes[0]
    assert "1 in all, from 44 on" in table.notes[1]
    assert read(CLEAN).notes == ()


@pytest.mark.parametrize(
    "options",
    [{}, {"sep": ";", "decimal": ","}, {"sep": "\t", "decimal": ","}, {"sep": " "}],
)
def test_no_header_loses_no_row(read, options):
    for frame in (TABLE, NUMBERS):
        table = read(frame.to_csv(index=False, header=False, **options))
        assert_allclose(table.frame, NUMBERS)
        assert "No header" in table.notes[-1]


@pytest.mark.parametrize("first", [[0, 0, 0], [1000, 1000, 1000], [1.0, 2.0, 3.0], [9.5, 3.1, 0.2]])
def test_an_unusual_first_row_is_still_data(read, first):
    assert (
        len(
            read(",".join(map(str, first)) + "\n" + NUMBERS.to_csv(index=False, header=False)).frame
        )
        == N + 1
    )


@pytest.mark.parametrize(
    "names",
    [
        "0,1",
        "0,1,2",
        "2019,2020,2021",
        "400.5,410.2,421.0,433.7",
        "7157,672,1956",
        "0h,6h,24h",
        "Na,K",
        "depth,400,410,450",
        '"Length, mm","Width; mm"',
    ],
)
def test_headers_that_look_like_data(read, names):
    expected = list(pd.read_csv(StringIO(names)).columns)
    X = np.random.default_rng(1).normal(size=(N, len(expected)))
    table = read(names + "\n" + pd.DataFrame(X).to_csv(index=False, header=False))
    assert list(table.frame.columns) == expected
    assert_allclose(table.frame, X)


def test_commas_in_the_names_of_a_file_with_semicolons(read):
    numbers = NUMBERS.iloc[:, :2].set_axis(["Length, mm", "Width, mm"], axis=1)
    assert_allclose(read(numbers.to_csv(index=False, sep=";", decimal=",")).frame, numbers)


@pytest.mark.parametrize("delimiter", [" ", ","])
def test_numpys_header(read, delimiter):
    header = delimiter.join("abc")
    table = read(lambda file: np.savetxt(file, NUMBERS, delimiter=delimiter, header=header))
    assert list(table.frame.columns) == list("abc")
    assert_allclose(table.frame, NUMBERS)


def test_a_value_that_fits_both_marks_asks_for_the_flag(read):
    text = "a\tb\n" + "".join(f"{i * 7 % 11}\t{'987' if i % 2 else '1.234'}\n" for i in range(N))
    with pytest.raises(ValueError, match=r"'1\.234'.*--decimal"):
        read(text)
    assert read(text, decimal=",").frame["b"].max() == pytest.approx(1234)
    assert read(text, decimal=".").frame["b"].min() == pytest.approx(1.234)


@pytest.mark.parametrize("gap", ["", " ", "NA", "n/a", "Null", "-", "?", ".", "#DIV/0!", "—"])
def test_a_row_with_a_gap_is_left_out_and_counted(read, gap):
    table = read(with_cell(gap, row=0))
    assert_allclose(table.frame, NUMBERS[1:])
    assert table.n_rows_left_out == 1
    assert table.labels.tolist() == TABLE["species"][1:].tolist()


def test_a_row_of_gaps_is_counted_and_a_gap_in_a_label_costs_no_row(read):
    assert read(NUMBERS.to_csv(index=False) + "NA,NA,NA\n,,\n").n_rows_left_out == 1
    table = read(with_cell("NA", column="species"))
    assert len(table.frame) == N
    assert table.labels[7] == NO_LABEL


@pytest.mark.parametrize("row", [0, 7, N - 1])
@pytest.mark.parametrize("word", ["broken", "<0.1", "3.5 mm", "1.2.3", "inf", date.max])
def test_a_stray_word_is_named(read, word, row):
    table = with_cell(word, row)
    for content in (table, workbook(Data=[ROWS[0], *table.to_numpy().tolist()])):
        with pytest.raises(ValueError, match=rf"Row {row + 2} of column 'length'.*--exclude"):
            read(content)
    assert list(read(table, exclude=["length"]).frame.columns) == ["Größe", "mass"]


def test_late_surprises_in_a_file_of_many_blocks(read, monkeypatch):
    monkeypatch.setattr(_sheet, "_BLOCK_CELLS", 1)
    lines = ["site,x,y", *(f"A,{i % 7}.5,{i % 5}" for i in range(2500))]
    lines[1500], lines[2400] = "", "Zürich,NA,1"
    lines[2401] = "Zürich,1.5,1"
    table = read("\n".join(lines).encode("cp1252"))
    assert (len(table.frame), table.n_rows_left_out) == (2498, 1)
    assert table.lines[table.labels == "Zürich"].tolist() == [2402]
    for row in (2001, 2200):
        for line, message in [("A,x,1", "of"), ("A,1,5,1", "has more"), ("A,1,5,1,5", "has more")]:
            with pytest.raises(ValueError, match=f"Row {row + 1} {message}"):
                read("\n".join([*lines[:row], line, *lines[row:]]))


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("tooth", np.arange(N) + 101, "row numbers"),
        ("tooth", RNG.permutation(N + 3)[:N], "row numbers"),
        ("No.", RNG.permutation(999)[:N], "row numbers"),
        ("rownames", 1962 + np.arange(N) / 4, "row numbers"),
        ("SampleID", RNG.integers(9999, size=N), "identifiers"),
        ("specimen", [*range(N - 1), "39b"], "text"),
        ("Year", RNG.integers(2007, 2010, N), "years"),
        ("year", RNG.integers(72, 79, N), "years"),
        ("foundingyear", RNG.integers(1850, 1990, N), "years"),
        ("visits per year", RNG.integers(1, 30, N), None),
        ("patid", np.arange(N) // 3 * 7 + np.arange(N) // 7, "identifiers"),
        ("childid", RNG.integers(12, size=N), "identifiers"),
        ("pressure", ["<=60", ">60", ">60", ">60"] * (N // 4), "text"),
        ("lipid", RNG.integers(200, size=N), None),
        ("family", [*(f"{n // 2:03}" for n in range(N - 1)), "019A"], "text"),
        ("day", RNG.integers(1, 29, N), None),
        ("cell_type", RNG.integers(5, size=N), "group codes"),
        ("alive", RNG.integers(2, size=N), "a two-valued flag"),
        ("alive", RNG.random(N) < 0.5, "text"),
        ("taken", pd.date_range("2020", periods=N), "text"),
        ("Date taken", RNG.integers(44_000, 45_000, N), "dates"),
        ("flowering date", RNG.integers(90, 150, N), None),
        ("time", ["24h", "48h"] * (N // 2), "text"),
        ("remark", None, "empty"),
        ("age", [1.5, None, None, None] * (N // 4), "many gaps"),
        ("plot", np.r_[500:520, 900:920][RNG.permutation(N)], "row numbers"),
        ("state", RNG.permutation(np.repeat([1, 4, 5, 9, 30], N // 5)), "group codes"),
        ("schoolNR", RNG.integers(12, size=N), "identifiers"),
        ("dose", [0, 30] * (N // 2), None),
        ("long", RNG.normal(size=N), None),
        ("NO", RNG.integers(20, size=N), None),
        ("mass index", RNG.permutation(999)[:N], None),
        ("age (years)", RNG.integers(90, size=N), None),
        ("group size", RNG.integers(9, size=N), None),
        ("rating", RNG.integers(1, 6, N), None),
    ],
)
def test_what_is_a_measurement(read, name, values, reason):
    assert read(TABLE.assign(**{name: values})).columns_left_out.get(name) == reason


@pytest.mark.parametrize("months", [RNG.integers(5, 10, N), RNG.choice(["May", "June"], N)])
def test_the_parts_of_a_date_are_set_aside_together_but_not_rates_and_durations(read, months):
    days = {name: RNG.integers(1, 32, N) for name in ("DaySold", "meals per day", "days ill")}
    left_out = read(TABLE.assign(Month=months, **days)).columns_left_out
    assert left_out["DaySold"] == "dates" and "Month" in left_out
    assert left_out.keys().isdisjoint({"meals per day", "days ill"})


def test_a_flag_is_set_aside_beside_whole_measurements_but_not_among_counts(read):
    rng = np.random.default_rng(0)
    counts = pd.DataFrame(rng.geometric(0.01, (N, 30))).add_prefix("v")
    counts.insert(0, "rare", rng.integers(2, size=N))
    assert read(counts.iloc[:, :4]).columns_left_out == {"rare": "a two-valued flag"}
    assert not read(counts).columns_left_out


def test_ranks_and_presences_are_measurements_among_their_kind(read):
    for X in (RNG.random((N, 4)).argsort(axis=0), RNG.integers(2, size=(N, 4))):
        assert_allclose(read(pd.DataFrame(X, columns=list("abcd"))).frame, X)


def test_names_keep_their_spelling(read):
    for names in ([f"{7 * i:04}" for i in range(N)], [f"{10**18 + i}" for i in range(N)]):
        assert read(TABLE.assign(id=names)).frame.index.tolist() == names


def test_repeated_column_names_are_told_apart(read):
    assert list(read("s,x,x,y\n" + BODY).frame.columns) == ["x", "x (column 3)", "y"]


def test_a_slip_in_a_label_is_mended_but_genotypes_stay_apart(read):
    table = read(with_cell("GENTOO.", column="species"))
    assert set(table.labels) == {"Adélie", "Gentoo"}
    assert "GENTOO." in table.notes[0]
    genotypes = ["AA", "Aa", "Aa", "aa"] * (N // 4)
    assert read(TABLE.assign(species=genotypes)).labels.tolist() == genotypes


def test_the_users_choice_of_columns_wins(read):
    table = TABLE.assign(year=RNG.integers(2007, 2010, N))
    assert list(read(table, columns=["YEAR,mass"]).frame.columns) == ["mass", "year"]
    assert list(read(table, columns=["*e*"], exclude=["species", "year"]).frame.columns) == [
        "length",
        "Größe",
    ]
    assert set(read(table, label="year").labels) == {"2007", "2008", "2009"}
    by_length = read(table, label="Length")
    assert_allclose(by_length.labels, NUMBERS["length"])
    assert "length" not in by_length.frame
    with pytest.raises(ValueError, match="'lenght'; try 'length'"):
        read(table, label="lenght")
    with pytest.raises(ValueError, match="Row 2 of column 'species'"):
        read(table, columns=["species", "mass"])


def test_hints_override_what_is_found(read):
    assert (
        len(read("0,1,2\n" + NUMBERS.to_csv(index=False, header=False), header_row=0).frame)
        == N + 1
    )
    assert list(read("s,a,b,c\n" + CLEAN, header_row=2).frame.columns) == list(NUMBERS.columns)
    table = read(CLEAN.replace(",", ":").encode("cp437"), separator=":", encoding="cp437")
    assert list(table.frame.columns) == list(NUMBERS.columns)


def test_two_sheets_of_numbers_ask_for_the_flag(read):
    book = workbook(Spring=ROWS[:21], Autumn=ROWS)
    with pytest.raises(ValueError, match=r"Spring, Autumn.*--sheet"):
        read(book)
    assert len(read(book, sheet="spring").frame) == 20


def test_arrays(read):
    X = RNG.normal(size=(N, 3, 2)).astype(np.float32)
    X[3, 0, 0] = np.nan
    flat = X.reshape(N, 6)
    for content in (
        lambda file: np.save(file, X),
        lambda file: np.save(file, np.asfortranarray(flat).astype(">f8")),
        lambda file: np.save(file, pd.DataFrame(flat).to_records(index=False)),
    ):
        table = read(content)
        assert_allclose(table.frame, np.delete(flat, 3, axis=0), atol=1e-6)
        assert table.n_rows_left_out == 1


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no table"),
        (" \n\n", "no table"),
        (HEADER, "no rows"),
        (HEADER + LINES[0] + LINES[1], "too few rows"),
        ("Dear reader\nthis is a letter\n" * 9, "two columns"),
        (NUMBERS[["mass"]], "only 'mass'"),
        (HEADER + BODY.replace(".", ","), "Row 2 has more cells"),
        ("a,b,c\n" + "0.5,,\n,1.5,\n,,2.5\n" * 3, "0 of 9"),
        (bytes(range(256)) * 9, "no table"),
        (b"PK\x03\x04 cut short", "cannot be read"),
        (b"PAR1\x15 cut short", "cannot be read"),
        (gzip.compress(CLEAN.encode())[:99], "cannot be read"),
        (b"\x93NUMPY\x01", "cut short"),
        (lambda file: np.save(file, np.full((9, 2), None)), "objects"),
        (lambda file: np.save(file, np.ones((9, 2), complex)), "real numbers"),
        (workbook(Empty=[]), "no table"),
        (pd.DataFrame().to_parquet, "no rows"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_an_unusable_file_gets_a_reason(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


def test_a_table_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(_file, "MAX_CELLS", 100)
    with pytest.raises(ValueError, match=r"at most 100 cells.*sample"):
        read(CLEAN)
