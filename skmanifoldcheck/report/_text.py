"""The report as plain text."""

from collections.abc import Iterable, Iterator
from math import isfinite
from textwrap import fill

from skmanifoldcheck._words import listed
from skmanifoldcheck.inference.diagnostics import READINGS, EmbeddingComparison
from skmanifoldcheck.report._paper import METRICS, PaperAnalysis
from skmanifoldcheck.report._summary import Summary

_ANSWERS = {True: "yes", False: "no", None: "unknown"}
_MAX_COLUMNS = 30
_MAX_CLUSTERS = 20


def render_text(report: Summary) -> str:
    sections = {
        "What may be read off the plot": _readings(report),
        "Findings": (f"- {f.sentence} {f.evidence}" for f in report.findings),
        "Clusters against labels": _contingency(report),
        "Maps": _maps(report),
        "Principal components": _components(report),
        "Euclidean against cosine distance (describes, does not test)": _metrics(report.paper),
        "Table": _table(report),
    }
    caveats = [finding.sentence for finding in report.caveats]
    blocks = ["\n".join(map(_wrapped, [report.headline, *caveats, report.advice, *report.steps]))]
    for title, section in sections.items():
        if lines := [_wrapped(line, "  ") for line in section]:
            blocks.append("\n".join([title, *lines]))
    return "\n\n".join(blocks)


def _wrapped(line: str, indent: str = "") -> str:
    # Names from a file may hold control characters, which a terminal would obey.
    line = "".join(c if c.isprintable() else " " for c in line)
    return fill(
        line, 100, initial_indent=indent, subsequent_indent=2 * indent, break_on_hyphens=False
    )


def _readings(report: Summary) -> Iterator[str]:
    for name, score, trusted, sentence in report.check.readings.itertuples():
        figure = f" ({score:.2f})" if isfinite(score) else ""
        yield f"{READINGS[name].capitalize()}: {_ANSWERS[trusted]}{figure}. {sentence}"


def _contingency(report: Summary) -> Iterator[str]:
    if report.contingency is None or len(report.contingency) == 1:
        return
    for cluster, counts in report.contingency.head(_MAX_CLUSTERS).iterrows():
        counts = counts[counts > 0].sort_values(ascending=False, kind="stable")
        labels = (f"{label} ({n:,})" for label, n in counts.items())
        yield f"Cluster {cluster}: {listed(labels, 5)}"
    if (more := len(report.contingency) - _MAX_CLUSTERS) > 0:
        yield f"and {more:,} more"


def _maps(report: Summary) -> Iterator[str]:
    if len(report.checks) > 1:
        for name, row in EmbeddingComparison(report.checks).table.iterrows():
            yield f"{name}: {row['verdict']}, score {row['score']:.2f}. {row['reason']}"
    best = report.best
    yield f"Best: {best.name}, which is {best.check.verdict}. {best.reason}"
    if not best.is_judged_map:
        yield from best.recipe


def _components(report: Summary) -> Iterator[str]:
    ratios, rules = report.spectrum.explained_variance_ratio, report.paper.dimension_rules
    shares = (f"PC{number} {ratio:.1%}" for number, ratio in enumerate(ratios, 1))
    yield f"Explained variance: {listed(shares, 5)}; the first two hold {ratios[:2].sum():.1%}"
    yield (
        f"Dimension (for curved data, an upper bound): Gavish-Donoho {rules['gavish_donoho']} "
        f"(threshold {report.paper.threshold:.3g}), Kaiser {rules['kaiser']}, "
        f"elbow {rules['elbow']}, participation ratio {rules['participation_ratio']:.2f}"
    )


def _metrics(paper: PaperAnalysis) -> Iterator[str]:
    divergences = ", ".join(f"{metric} {paper.kl_divergences[metric]:.3f}" for metric in METRICS)
    yield f"t-SNE at perplexity {paper.perplexity:.3g}, KL divergence: {divergences}"
    for metric in METRICS:
        bars = [paper.longest_bar(metric, degree) for degree in range(3)]
        spans = (f"{bar[0]:.3g} to {bar[1]:.3g}" if bar else "none" for bar in bars)
        bound = paper.error_bounds[metric]
        is_telling = bound < max((bar[1] for bar in bars if bar), default=0)
        accuracy = "exact" if not bound else f"within {bound:.2g}" if is_telling else "rough"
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
    return ", ".join(f"H{degree} {value}" for degree, value in enumerate(values))


def _table(report: Summary) -> Iterator[str]:
    source = report.source
    origin = f" of {source.name}" if source.name else ""
    names = f" ({listed(source.rows_left_out, 5)})" * bool(source.rows_left_out)
    yield f"Rows{origin}: {report.n_samples:,} used, {source.n_rows_left_out:,} left out{names}"
    yield from source.notes
    scaling = "standardised" if report.settings["standardize"] else "not standardised"
    if report.columns:
        used = listed(report.columns, _MAX_COLUMNS)
        yield f"Columns used ({len(report.columns):,}, {scaling}): {used}"
    if left_out := report.columns_left_out:
        reasons = (f"{name} ({why})" for name, why in left_out.items())
        yield f"Columns not used: {listed(reasons, _MAX_COLUMNS)}"
    if source.label_name:
        yield f"Labels: {source.label_name}"
    sampled = [f"{part} {n:,}" for part, n in report.rows_used.items() if n < report.n_samples]
    if sampled:
        yield f"Steps on fewer rows (a sample, or copies counted once): {listed(sampled)}"
    yield f"Seed: {report.settings['seed']}"
