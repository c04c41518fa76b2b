"""The report as JSON."""

import json
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from skmanifoldcheck.inference import EmbeddingCheck, ShapeTest
from skmanifoldcheck.mixture import CircleModel
from skmanifoldcheck.report._summary import Summary


def render_json(report: Summary) -> str:
    check, paper, best = report.check, report.paper, report.best
    summary = {
        "verdict": report.verdict,
        "headline": report.headline,
        "advice": report.advice,
        "steps": report.steps,
        "n_clusters": check.clusters.count,
        "n_loops": check.loops.count,
        "n_voids": check.voids.count,
        "dimension": report.dimension,
        "n_samples": report.n_samples,
        "n_features": len(report.columns),
        "findings": [asdict(finding) for finding in report.findings],
        "tests": {name: _test(getattr(check, name)) for name in ("clusters", "loops", "voids")},
        "cluster_sizes": np.bincount(check.clusters.labels),
        "trustworthiness": check.trustworthiness,
        "fold_share": check.fold_share,
        "n_misplaced": len(check.misplaced),
        "maps": {name: _map(each) for name, each in report.checks.items()},
        "ranking": report.ranking,
        "best_map": {"name": best.name, "reason": best.reason, "recipe": best.recipe}
        | _map(best.check),
        "clusters_by_label": None
        if report.contingency is None
        else report.contingency.to_dict("list"),
        "separation": report.separation and report.separation.pairs,
        "explained_variance_ratio": report.spectrum.explained_variance_ratio,
        "singular_values": report.spectrum.singular_values,
        "gavish_donoho_threshold": paper.threshold,
        "dimension_rules": paper.dimension_rules,
        "tsne": {
            "perplexity": paper.perplexity,
            "kl_divergence": paper.kl_divergences,
            "rows": report.shown,
            "maps": paper.maps,
        },
        "persistence": {
            "diagrams": paper.diagrams,
            "error_bound": paper.error_bounds,
            "bottleneck": paper.bottleneck,
            "scale_free_bottleneck": paper.scale_free_bottleneck,
        },
        "circle_model": _circle(paper.circle),
        "source": report.source.name,
        "notes": report.source.notes,
        "columns": report.columns,
        "columns_left_out": report.columns_left_out,
        "label": report.source.label_name,
        "n_rows_left_out": report.source.n_rows_left_out,
        "rows_left_out": report.source.rows_left_out,
        "rows_used": report.rows_used,
        "settings": dict(report.settings),
        "versions": dict(report.versions),
    }
    return json.dumps(_plain(summary), allow_nan=False)


def _test(test: ShapeTest) -> dict[str, Any]:
    return {name: getattr(test, name) for name in ("count", "pvalue", "statistic", "null")}


def _map(check: EmbeddingCheck) -> dict[str, Any]:
    return {
        "verdict": check.verdict,
        "score": check.score,
        "faults": [finding.kind for finding in check.findings],
        "readings": check.readings.to_dict("index"),
        **{name: getattr(check, name) for name in ("gaps", "rings", "joins")},
    }


def _circle(circle: CircleModel) -> dict[str, Any]:
    names = "ks_statistic arcsine_aic beta_aic beta_bic gaussian_aic gaussian_bic preferred"
    summary = {name: getattr(circle, f"{name}_") for name in names.split()}
    summary["n_distances"] = len(circle.distances_)
    beta, gaussian = circle.beta_mixture_, circle.gaussian_mixture_
    if beta is not None and gaussian is not None:
        summary["beta_mixture"] = {
            "weights": beta.weights_,
            "a": beta.a_.ravel(),
            "b": beta.b_.ravel(),
        }
        summary["gaussian_mixture"] = {
            "weights": gaussian.weights_,
            "means": gaussian.means_.ravel(),
            "deviations": np.sqrt(gaussian.covariances_.ravel()),
        }
    return summary


def _plain(value: Any) -> Any:
    """Python's own types throughout, with None for a number that is not finite."""
    if isinstance(value, pd.DataFrame):
        value = value.to_dict("records")
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not np.isfinite(value) else value
