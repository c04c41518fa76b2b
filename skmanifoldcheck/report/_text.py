"""The report as plain text."""

from collections.abc import Iterable, Iterator
from textwrap import fill
from typing import TYPE_CHECKING

from skmanifoldcheck.report._paper import METRICS, PaperAnalysis

if TYPE_CHECKING:
    from skmanifoldcheck.report._report import Report


def render_text(report: "Report") -> str:
    sections = {
        "Findings": (f"- {f.sentence} {f.evidence}" for f in report.findings),
        "Principal components": _components(report),
        "Euclidean against cosine distance (describes, does not test)": _metrics(report.paper),
        "Table": _table(report),
    }
    blocks = [_wrapped(report.headline)]
    for title, lines in sections.items():
        blocks.append("\n".join([title, *(_wrapped(line, "  ") for line in lines)]))
    return "\n\n".join(blocks)


def _wrapped(line: str, indent: str = "") -> str:
    # Names from a file may hold control characters, which a terminal would obey.
    line = "".join(c if c.isprintable() else " " for c in line)
    return fill(
        line, 100, initial_indent=indent, subsequent_indent=2 * indent, break_on_hyphens=False
    )


def _listed(items: Iterable[str], most: int = 30) -> str:
    items = list(items)
    return ", ".join(items[:most]) + (f" and {len(items) - most:,} more" * (len(items) > most))


def _components(report: "Report") -> Iterator[str]:
    ratios, rules = report.spectrum.explained_variance_ratio, report.paper.dimension_rules
    shares = (f"PC{number} {ratio:.1%}" for number, ratio in enumerate(ratios, 1))
    yield f"Explained variance: {_listed(shares, 5)}; the plot holds {ratios[:2].sum():.1%}"
    yield f"Trustworthiness of the plot: {report.check.trustworthiness:.3f}"
    yield (
        f"Dimension (for curved data, an upper bound): Gavish-Donoho {rules['gavish_donoho']} "
        f"(threshold {report.paper.threshold:.3g}), Kaiser {rules['kaiser']}, "
        f"elbow {rules['elbow']}, participation ratio {rules['participation_ratio']:.2f}"
    )


def _metrics(paper: PaperAnalysis) -> Iterator[str]:
    divergences = _listed(f"{metric} {paper.kl_divergences[metric]:.3f}" for metric in METRICS)
    yield f"t-SNE at perplexity {paper.perplexity:.3g}, KL divergence: {divergences}"
    for metric in METRICS:
        bars = (paper.longest_bar(metric, degree) for degree in range(3))
        spans = (f"{bar[0]:.3g} to {bar[1]:.3g}" if bar else "none" for bar in bars)
        bound = paper.error_bounds[metric]
        accuracy = f"within {bound:.2g}" if bound else "exact"
        yield f"Longest persistence bars, {metric} ({accuracy}): {_by_degree(spans)}"
    yield f"Bottleneck distance: {_by_degree(f'{d:.3g}' for d in paper.bottleneck)}"
    yield f"The same, scale-free: {_by_degree(f'{d:.3g}' for d in paper.scale_free_bottleneck)}"
    circle = paper.circle
    yield f"Cosine distances against the arcsine law: largest gap {circle.ks_statistic_:.3f}"
    if circle.preferred_:
        yield (
            f"Beta mixture AIC {circle.beta_aic_:.0f}, BIC {circle.beta_bic_:.0f}; "
            f"Gaussian mixture AIC {circle.gaussian_aic_:.0f}, BIC {circle.gaussian_bic_:.0f}"
        )


def _by_degree(values: Iterable[str]) -> str:
    return _listed(f"H{degree} {value}" for degree, value in enumerate(values))


def _table(report: "Report") -> Iterator[str]:
    source = report.source
    origin = f" of {source.name}" if source.name else ""
    yield f"Rows{origin}: {report.n_samples:,} used, {source.n_rows_left_out:,} left out for a gap"
    yield from source.notes
    scaling = "standardised" if report.settings["standardize"] else "not standardised"
    yield f"Columns used ({len(report.columns):,}, {scaling}): {_listed(report.columns)}"
    if left_out := report.columns_left_out:
        yield f"Columns not used: {_listed(f'{name} ({why})' for name, why in left_out.items())}"
    if source.label_name:
        yield f"Labels: {source.label_name}"
    sampled = [f"{part} {n:,}" for part, n in report.rows_used.items() if n < report.n_samples]
    if sampled:
        yield f"Steps on fewer rows (a sample, or copies counted once): {_listed(sampled)}"
    yield f"Seed: {report.settings['seed']}"
