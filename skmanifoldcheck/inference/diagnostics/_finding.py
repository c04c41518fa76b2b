"""One thing learnt about a table or its map, in words."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    """A plain sentence, the evidence for it, and what to do next.

    Attributes
    ----------
    kind : str
        A fixed name for programs, such as ``"hidden_loop"``.
    sentence, evidence, advice : str
    rows : tuple of int
        The rows that the finding names, by 0-based index.
    columns : tuple of str
        The columns that make the structure, the most telling first. `ManifoldCheck` names them.
    borderline : bool
        Whether a few other rows could well have changed the finding.
    """

    kind: str
    sentence: str
    evidence: str
    advice: str
    rows: tuple[int, ...] = ()
    columns: tuple[str, ...] = ()
    borderline: bool = False


def p_text(pvalue: float) -> str:
    """A p-value, to no more digits than it means."""
    return "p < 0.001" if pvalue < 0.001 else f"p = {pvalue:.2g}"
