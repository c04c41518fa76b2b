"""Which picture goes where on the page, and what it is called. No plane is drawn twice."""

from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np
from scipy.spatial import procrustes

from skmanifoldcheck._validation import Floats, unit_scale
from skmanifoldcheck._words import named_row
from skmanifoldcheck.inference import EmbeddingCheck, Finding
from skmanifoldcheck.plotting.charts import (
    INK,
    Tags,
    check_marks,
    is_stretched,
    pc_name,
    shorten,
    shorten_all,
)
from skmanifoldcheck.report._views import (
    DIRECTIONS,
    TSNE_AXES,
    loop_view,
    parts_better,
    side_view,
    view_of,
)
from skmanifoldcheck.report.page import _detail as detail
from skmanifoldcheck.report.page import _evidence as evidence
from skmanifoldcheck.report.page._colorings import MAX_LABELS
from skmanifoldcheck.report.page._figures import Figure, Plane, draw_map
from skmanifoldcheck.report.page._payload import Payload
from skmanifoldcheck.report.page._slices import void_slices

_MAX_ROWS_IN_FULL = 10_000  # past this, only the judged map has every row
_MAX_AXIS_NAME = 12
_MAX_HOLES = 6
_MAX_NAMED_ROWS = 8
_SAME_PLANE = 0.02  # Procrustes disparity
_TSNE_NAMES = {"euclidean": "t-SNE", "cosine": "cosine t-SNE"}  # as candidates for the best map
_COLORINGS = {
    **dict.fromkeys(["clusters", "hidden_clusters", "touching_clusters"], "cluster"),
    **dict.fromkeys(
        ["real_gaps", "unconfirmed_gaps", "invented_clusters", "invented_lobe"], "piece"
    ),
    **dict.fromkeys(["separation", "groups_elsewhere"], "label"),
    "loops": "angle0",
    "fold": "depth",
    "lost_neighbors": "distortion",
}


class Pictures:
    """A report's figures, drawn as the page asks for them, from top to bottom."""

    def __init__(self, payload: Payload) -> None:
        self._payload = payload
        self._summary = payload.summary
        self._drawn: dict[str, Floats] = {}  # by title, the shown rows as they appear
        self._seen_in: list[str] = []
        self._partly_drawn: set[str] = set()  # the titles of maps in which some rows are faint
        # Labels that are too many to tell apart are a poor first colouring.
        is_legible = (
            "label" in payload.colorings and len(payload.colorings["label"].groups) <= MAX_LABELS
        )
        self._usual = self._first_of("label" if is_legible else None, "cluster", "angle0", "plain")

    def opening(self) -> list[Figure]:
        """The judged map; beside it a better one, or else a second opinion."""
        summary, best, coloring = self._summary, self._summary.best, self._opening_coloring()
        judged = self._checked(summary.map_name, summary.check, coloring)
        judged = judged._replace(
            title=f"The map that was judged: {judged.title}".removesuffix(": map"),
            marks=[*judged.marks, *self._driving()],
        )
        first = self._draw(judged, every_row=True)
        coloring = "plain" if coloring == "distortion" else coloring
        if not best.is_judged_map:
            better = self._checked(best.name, best.check, coloring)
            if best.check.verdict == summary.verdict != "misleading":
                better = better._replace(note="It scores higher, with the same verdict.")
            return [first, self._draw(better._replace(title=f"A better map: {better.title}"))]
        note = "No better map was found. This one is not marked, so do not read its gaps as groups."
        for plane in self._tsne("euclidean"), self._components():
            if not self._twin_of(plane):
                title = f"A second opinion: {plane.title}"
                return [
                    first,
                    self._draw(plane._replace(title=title, note=note, coloring=coloring)),
                ]
        return [first]

    def depth_of_judged(self) -> list[Figure]:
        """The third axis of a map in three dimensions."""
        summary = self._summary
        if summary.check.embedding.shape[1] < 3:
            return []
        plane = self._checked(summary.map_name, summary.check, self._usual, (0, 2))
        return [self._draw(plane._replace(title=f"{plane.title}, from the side"), every_row=True)]

    def other_maps(self) -> list[Figure]:
        """The caller's further maps, each with its own marks."""
        checks = list(self._summary.checks.items())[1:]
        return self._new(self._checked(name, check, self._usual) for name, check in checks)

    def of_finding(self, finding: Finding) -> tuple[list[Figure], list[str]]:
        """New figures in which a finding can be seen, and the titles of such maps above it."""
        self._seen_in = []
        return self._figures_of(finding), list(dict.fromkeys(self._seen_in))

    def _figures_of(self, finding: Finding) -> list[Figure]:
        summary, check = self._summary, self._summary.check
        match finding.kind:
            case "hidden_clusters":
                return self._cluster_view(finding)
            case "clusters":
                borders = evidence.borders(summary, self._payload.colorings["cluster"])
                return [*self._cluster_view(finding), *borders]
            case "hidden_loop":
                return self._new(map(self._loop, check.hidden_loops[:_MAX_HOLES]), is_hidden=True)
            case "loops":
                return self._new(map(self._loop, range(min(check.loops.count, _MAX_HOLES))))
            case "hidden_void" | "voids":
                return self._new(self._void_slices)
            case "fold":
                return self._new([self._fold(finding)])
            case "groups_elsewhere" if better := self._parting_labels_better(finding):
                self._seen_in.append(better)
                return []
            case "ring_of_directions" | "groups_elsewhere" if view := view_of(summary, finding):
                points = self._of_shown(view.coordinates)
                return self._new([Plane(view.caption, points, view.axis_names, self._usual)])
        return evidence.of_finding(summary, finding)

    def coloring_of(self, finding: Finding) -> str | None:
        """The colouring that makes a finding visible in every map."""
        key, columns = _COLORINGS.get(finding.kind), list(self._summary.leading_columns)
        if finding.kind == "hidden_loop":
            key = f"angle{self._summary.check.hidden_loops[0]}"
        elif finding.kind == "one_column" and finding.columns[0] in columns:
            key = f"column{columns.index(finding.columns[0])}"
        return key if key in self._payload.colorings else None

    def components(self) -> list[Figure]:
        return detail.components(self._summary)

    def second_opinions(self) -> list[Figure]:
        """The paper's maps, and the rows as curves."""
        metrics = [
            metric for metric, name in _TSNE_NAMES.items() if name != self._summary.best.name
        ]
        planes = [self._components(), *map(self._tsne, metrics)]
        return [*self._new(planes), detail.andrews(self._summary, self._payload.colorings)]

    def persistence(self) -> list[Figure]:
        return detail.persistence(self._summary)

    def circle(self) -> list[Figure]:
        return [detail.circle(self._summary)]

    def _twin_of(self, plane: Plane) -> str | None:
        """The title of a drawn map that is this one but for a turn, a flip or a change of scale."""
        if plane.faint is not None:
            return plane.title if plane.title in self._partly_drawn else None
        ours = self._appearance(plane)
        for title, theirs in reversed(self._drawn.items()):
            both = np.isfinite(ours + theirs).all(axis=1)
            varies = both.any() and all(np.ptp(each[both], axis=0).any() for each in (ours, theirs))
            if varies and procrustes(ours[both], theirs[both])[2] < _SAME_PLANE:
                return title
        return None

    def _new(self, planes: Iterable[Plane], is_hidden: bool = False) -> list[Figure]:
        """What the judged map hides is drawn even in a plane that is very like it."""
        figures = []
        for plane in planes:
            twin = self._twin_of(plane)
            if twin and not (is_hidden and twin == next(iter(self._drawn))):
                self._seen_in.append(twin)
            else:
                figures.append(self._draw(plane))
        return figures

    def _draw(self, plane: Plane, every_row: bool = False) -> Figure:
        if plane.faint is None:
            self._drawn[plane.title] = self._appearance(plane)
        else:
            self._partly_drawn.add(plane.title)
        rows = self._payload.rows
        in_full = every_row or np.isfinite(plane.points[rows, 0]).sum() <= _MAX_ROWS_IN_FULL
        return draw_map(plane, rows if in_full else self._summary.shown, self._payload)

    def _appearance(self, plane: Plane) -> Floats:
        points = plane.points[self._summary.shown]
        placed = points[np.isfinite(points[:, 0])]
        spans = np.ptp(placed, axis=0)
        return points / (
            np.where(spans > 0, spans, 1) if is_stretched(placed) else unit_scale(placed)
        )

    def _first_of(self, *keys: str | None) -> str:
        return next(key for key in keys if key in self._payload.colorings)

    def _opening_coloring(self) -> str:
        """What the map hides, or else what the rows are known by, or else its distortion."""
        hidden = (
            self.coloring_of(f) for f in self._summary.findings if f.kind.startswith("hidden")
        )
        check = self._summary.check
        is_lost = self._usual == "plain" and not check.readings.trusted["neighbors"]
        # Rows without a score are faint, and a far one among them would be overlooked.
        is_scored = np.isfinite(check.row_trustworthiness).all()
        return self._first_of(*hidden, "distortion" if is_lost and is_scored else None, self._usual)

    def _checked(
        self, name: str, check: EmbeddingCheck, coloring: str, axes: tuple[int, int] = (0, 1)
    ) -> Plane:
        method = "t-SNE" if "t-SNE" in name else name if len(name) <= _MAX_AXIS_NAME else "Axis"
        names = [f"{method} {axis + 1}" for axis in axes]
        points = check.embedding[:, axes]
        if np.array_equal(points, self._summary.scores[:, :2]):
            names = list(self._components().axis_names)
        note = "Two of its three axes." if check.embedding.shape[1] > 2 else ""
        return Plane(shorten(name, 60), points, names, coloring, note, check_marks(check, axes))

    def _driving(self) -> Iterator[Tags]:
        summary = self._summary
        for finding in summary.findings:
            if finding.kind == "driving_rows":
                rows = list(finding.rows[:_MAX_NAMED_ROWS])
                names = shorten_all(map(str, summary.row_names[rows]))
                texts = [named_row(shorten(summary.source.row_noun), name) for name in names]
                points = summary.check.embedding[:, :2]
                yield Tags(points[rows], texts, color=INK, among=points)

    def _components(self) -> Plane:
        summary = self._summary
        shares = np.append(summary.spectrum.explained_variance_ratio, 0)
        names = [pc_name(k + 1, shares[k]) for k in range(2)]
        return Plane(
            f"{summary.prepared.plot_name} plot", summary.scores[:, :2], names, self._usual
        )

    def _tsne(self, metric: str) -> Plane:
        points = self._of_shown(self._summary.paper.maps[metric])
        return Plane(f"t-SNE, {detail.METRIC_NAMES[metric]}", points, TSNE_AXES, self._usual)

    def _cluster_view(self, finding: Finding) -> list[Figure]:
        """A view of the clusters, if it parts them better than every map so far."""
        summary, view = self._summary, view_of(self._summary, finding)
        assert view is not None
        labels = summary.check.clusters.labels[summary.shown]
        for title, points in reversed(self._drawn.items()):
            placed = np.isfinite(points[:, 0])
            if not parts_better(view.coordinates[placed], points[placed], labels[placed]):
                self._seen_in.append(title)
                return []
        flat = view.axis_names == DIRECTIONS
        points = summary.check.clusters.plane if flat else self._of_shown(view.coordinates)
        return [self._draw(Plane(view.caption, points, view.axis_names, "cluster"))]

    def _parting_labels_better(self, finding: Finding) -> str | None:
        """A drawn map, not the judged one, that parts the labels better than the finding's view."""
        view, labels = view_of(self._summary, finding), self._summary.labels
        assert view is not None and labels is not None
        for title, points in list(self._drawn.items())[1:]:
            placed = np.isfinite(points[:, 0])
            own = labels[self._summary.shown][placed]
            if parts_better(points[placed], view.coordinates[placed], own):
                return title
        return None

    def _loop(self, number: int) -> Plane:
        loops = self._summary.check.loops
        name = f"loop {number + 1}" if loops.count > 1 else "the loop"
        title, note = f"The view in which {name} opens", "The colours run once round the hole."
        plane = Plane(title, loop_view(self._summary, number), DIRECTIONS, f"angle{number}", note)
        if 2 * len(loops.rows[number]) >= loops.n_rows_used:
            return plane
        others = np.isin(np.arange(self._summary.n_samples), loops.rows[number], invert=True)
        return plane._replace(note=f"{note} Rows that are not on its rim are faint.", faint=others)

    @cached_property
    def _void_slices(self) -> list[Plane]:
        return void_slices(self._summary, self._payload.rows, _MAX_HOLES)

    def _fold(self, finding: Finding) -> Plane:
        view, side = view_of(self._summary, finding), side_view(self._summary, finding.rows)
        assert view is not None
        return Plane(view.caption, side, view.axis_names, "depth")

    def _of_shown(self, coordinates: Floats) -> Floats:
        points = np.full((self._summary.n_samples, 2), np.nan)
        points[self._summary.shown] = coordinates
        return points
