"""Reading CSV files with any common separator, decimal mark and letter case, and with titles and empty rows."""

import csv
import functools
import re
import unicodedata
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

import numpy as np

from social_metrics.core.arrays import Floats
from social_metrics.core.errors import SocialMetricsError, explained
from social_metrics.io.tables.writing import unescaped

MAX_TABLE_BYTES = 200_000_000
MAX_LINES_ABOVE_HEADER = 50

_SEPARATORS = ",;\t| "
_MISSING = frozenset(("", "na", "n/a", "#n/a", "nan", "null", "none", "-"))
_UNIT = re.compile(r"(.+?)\s*[(\[](.*)[)\]]")
_GROUPED = {
    mark: re.compile(rf"[-+]?\d{{1,3}}([{group} ']\d{{3}})+([{mark}]\d*)?") for mark, group in ((".", ","), (",", "."))
}
# A mark that cannot be one between thousands.
_DECIMAL = re.compile(r"[-+]?(?:(?:0?|\d{4,})([.,])\d+|\d+([.,])(?:\d{1,2}|\d{4,})|[\d.,]+([.,])\d*[eE][-+]?\d+)")


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of text under lower-case names."""

    path: Path
    cells: dict[str, list[str]]
    units: dict[str, str]  # what the header gave in brackets
    lines: list[int]  # where each row is in the file
    separator: str

    @property
    def columns(self) -> list[str]:
        return list(self.cells)

    def __len__(self) -> int:
        return len(self.lines)

    def __contains__(self, column: str) -> bool:
        return column in self.cells

    def text(self, column: str) -> list[str]:
        # One form for accents, so that names which look equal are equal.
        forms = {cell: unescaped(unicodedata.normalize("NFC", cell)) for cell in set(self.cells[column])}
        return [forms[cell] for cell in self.cells[column]]

    def numbers(self, column: str, exponent: int = 0) -> Floats:
        """NaN for an empty cell. The values are multiplied by 10 ** `exponent` before they are rounded to floats."""
        if not exponent and self._decimal_mark != ",":
            try:
                return np.array([float(cell or "nan") for cell in self.cells[column]])
            except ValueError:
                pass
        return np.array([self._number(column, row, exponent) for row in range(len(self))])

    def error(self, row: int, text: str) -> SocialMetricsError:
        return SocialMetricsError(f"{self.path}, line {self.lines[row]}: {text}")

    def _number(self, column: str, row: int, exponent: int) -> float:
        cell = self.cells[column][row]
        if cell.lower() in _MISSING:
            return np.nan
        text = re.sub(r"\s", " ", cell).replace("\N{MINUS SIGN}", "-")
        mark = self._decimal_mark
        if mark is None and "," in text:
            raise self.error(row, f"{column} is '{cell}', whose comma may mark decimals or thousands; use a point")
        if mark == "," and re.fullmatch(r"[^.,]*\.[^.,]*", text):
            raise self.error(row, f"{column} is '{cell}', but other numbers have a decimal comma; use one mark only")
        if _GROUPED[mark or "."].fullmatch(text):
            text = re.sub(r"[. ']" if mark == "," else r"[, ']", "", text)
        digits, _, power = (text.replace(",", ".") if mark == "," else text).lower().partition("e")
        try:
            return float(f"{digits}e{int(power or 0) + exponent}" if power or exponent else digits)
        except ValueError:
            raise self.error(row, f"{column} is '{cell[:40]}', which is no number; correct or empty the cell") from None

    @functools.cached_property
    def _decimal_mark(self) -> str | None:
        """Taken from the first number that leaves no doubt. Failing that, semicolons go with commas."""
        for row in zip(*self.cells.values(), strict=True):
            for cell in row:
                if match := _DECIMAL.fullmatch(cell):
                    return match[1] or match[2] or match[3]
        has_comma = any(re.fullmatch(r"[-+]?\d+,\d+", cell) for cells in self.cells.values() for cell in cells)
        return "," if has_comma and self.separator == ";" else None


def read_table(path: str | Path, required: Collection[str], aliases: Mapping[str, str] | None = None) -> Table:
    """The table below the first line that names all `required` columns. `aliases` maps other names to ours."""
    path = Path(path)
    try:
        if path.stat().st_size > MAX_TABLE_BYTES:
            raise SocialMetricsError(f"{path}: larger than the limit of 200 MB for a table; split it into trials")
        with path.open(encoding="utf-8-sig", newline="") as file:
            return _read(path, file, required, aliases or {})
    except OSError as error:
        raise SocialMetricsError(explained(error)) from error
    except csv.Error as error:
        raise SocialMetricsError(f"{path}: is not valid CSV ({error}); look for a stray quotation mark") from error
    except UnicodeDecodeError as error:
        raise SocialMetricsError(f"{path}: is not CSV text in UTF-8 ({error}); save it as 'CSV UTF-8'") from error


def has_columns(path: Path, columns: Collection[str]) -> bool:
    """Whether a file has a header with these columns. Only its first lines are read."""
    try:
        with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
            return bool(_find_header(path, file, columns, {}))
    except (SocialMetricsError, OSError, csv.Error):
        return False


def _read(path: Path, file: TextIO, required: Collection[str], aliases: Mapping[str, str]) -> Table:
    header_line, separator, header = _find_header(path, file, required, aliases)
    names = [name for name, _ in header]
    if repeated := [name for name in names if name and names.count(name) > 1]:
        raise SocialMetricsError(f"{path}, line {header_line}: two columns are called '{repeated[0]}'; rename one")
    columns: list[list[str]] = [[] for _ in names]
    lines = []
    reader = csv.reader(file, delimiter=separator, skipinitialspace=True, strict=True)
    for row in reader:
        cells = [cell.strip() for cell in row]
        is_comment = bool(cells) and cells[0].startswith("#") and not any(cells[1:])
        if not any(cells) or is_comment or _repeats(cells, header, aliases):
            continue
        lines.append(header_line + reader.line_num)
        if any(cells[len(names) :]):
            raise SocialMetricsError(
                f"{path}, line {lines[-1]}: {len(cells)} cells under {len(names)} column names; "
                "if commas mark decimals, separate the cells with semicolons"
            )
        cells += [""] * (len(names) - len(cells))
        for column, cell in zip(columns, cells, strict=False):
            column.append(cell)
    named = {name: column for name, column in zip(names, columns, strict=True) if name}
    return Table(path, named, dict(header), lines, separator)


def _repeats(cells: list[str], header: list[tuple[str, str]], aliases: Mapping[str, str]) -> bool:
    """Whether a row repeats the header, as in files that were joined."""
    return cells[0][:1].isalpha() and all(
        _name(cell, aliases) == name for cell, name in zip(cells, header, strict=False)
    )


def _find_header(
    path: Path, file: TextIO, required: Collection[str], aliases: Mapping[str, str]
) -> tuple[int, str, list[tuple[str, str]]]:
    """The header's line, the separator, and each column's name and unit."""
    nearest: set[str] = set()
    for number in range(1, MAX_LINES_ABOVE_HEADER + 2):
        line = file.readline(csv.field_size_limit()).removeprefix("# ")
        for separator in sorted(_SEPARATORS, key=lambda mark: mark not in line):
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            # Only coordinates come between spaces. Elsewhere this would be a title that names the columns.
            if separator == " " and ("x" not in required or "," in line):
                continue
            plain = {_name(cell, {})[0] for cell in cells}
            header = [_name(cell, {old: new for old, new in aliases.items() if new not in plain}) for cell in cells]
            found = {name for name, _ in header} & set(required)
            if len(found) == len(required):
                return number, separator, header
            nearest = max(nearest, found, key=len)
    absent = ", ".join(name for name in required if name not in nearest)
    raise SocialMetricsError(
        f"{path}: has no column {absent}; the table needs a header line with {', '.join(required)}"
    )


def _name(cell: str, aliases: Mapping[str, str]) -> tuple[str, str]:
    """A column's name and unit."""
    text = cell.strip().lstrip("#%").strip().lower()
    name, unit = match.groups() if (match := _UNIT.fullmatch(text)) else (text, "")
    name = re.sub(r"[\s-]+", "_", name)
    return aliases.get(name, name), unit.strip()
