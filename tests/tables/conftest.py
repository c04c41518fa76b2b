import pandas as pd
import pytest


@pytest.fixture
def save(tmp_path):
    """Write text, bytes, a frame as CSV, or whatever a function writes, under a neutral name."""

    def save(content):
        path = tmp_path / "table.dat"
        if isinstance(content, pd.DataFrame):
            content = content.to_csv(index=False)
        if callable(content):
            with path.open("wb") as file:
                content(file)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save
