// The maps, and what is drawn over their dots. `k` is a position among one map's rows.
const maps = all("figure[data-map]").map((figure) => {
  const map = data.maps[figure.dataset.map];
  const svg = one(".plot svg", figure);
  const [tags, links, pointer] = ["groups", "links", "pointer"].map((name) =>
    svg.appendChild(svgElement("g", { class: name, fill: "none", stroke: "#111" })),
  );
  for (const dots of all(".dots", svg)) dots.remove(); // they stand in for the canvas without scripts
  const rows = map.rows ?? allRows;
  const positions = new Int32Array(allRows.length).fill(-1);
  rows.forEach((row, k) => (positions[row] = k));
  const home = map.spans.map(([low, high, start, end], axis) =>
    Float64Array.from(
      data.columns[map.axes[axis]],
      (v) => start + ((v - low) / (high - low)) * (end - start),
    ),
  );
  const [[, , left, right], [, , bottom, top]] = map.spans;
  const frame = [left, top, right, bottom];
  const { width, height } = svg.viewBox.baseVal;
  return { ...map, figure, svg, tags, links, pointer, rows, positions, home, frame, width, height };
});

function coloringOf(map) {
  return data.colorings[state.coloring || map.coloring];
}

function inFrame({ frame, x, y }, k) {
  return x[k] >= frame[0] && y[k] >= frame[1] && x[k] <= frame[2] && y[k] <= frame[3];
}

/** Where a row is in a map, or null if it is not in view. */
function placeOf(map, row) {
  const k = map.positions[row] ?? -1;
  return k >= 0 && inFrame(map, k) ? [map.x[k], map.y[k]] : null;
}

function nearestRow(map, [x, y], reach = Infinity, allowed = () => true) {
  let [best, least] = [null, reach ** 2];
  map.rows.forEach((row, k) => {
    const gap = (map.x[k] - x) ** 2 + (map.y[k] - y) ** 2;
    if (gap < least && allowed(row) && inFrame(map, k)) [best, least] = [row, gap];
  });
  return best;
}

/** Place the rows as the axes have them, or so that the bulk of the selection fills the frame. */
function fit(map) {
  const inView = state.zoomed
    ? map.rows.map((_, k) => k).filter((k) => state.selected[map.rows[k]])
    : [];
  [map.x, map.y, map.zoom] = [...map.home, 1];
  if (inView.length > 1) {
    const spans = map.home.map((values, axis) => {
      const sorted = Float32Array.from(inView, (k) => values[k]).sort();
      const [start, end] = [map.frame[axis], map.frame[axis + 2]];
      const strays = Math.floor(0.02 * sorted.length);
      const [low, high] = [sorted[strays], sorted.at(-1 - strays)];
      const zoom = (0.75 * (end - start)) / Math.max(high - low, 0.001);
      return { zoom, from: (low + high) / 2, to: (start + end) / 2 };
    });
    map.zoom = Math.min(...spans.map((span) => span.zoom));
    [map.x, map.y] = spans.map(({ from, to }, axis) =>
      map.home[axis].map((v) => to + (v - from) * map.zoom),
    );
  }
  for (const layer of all(".ticks, .marks", map.svg)) {
    layer.setAttribute("display", map.zoom === 1 ? "inline" : "none");
  }
}

function ring([cx, cy], r, attributes = {}) {
  return svgElement("circle", { cx, cy, r, ...attributes });
}

/** Ring the chosen row, and join it to its true neighbours. */
function showNeighbors(map) {
  const center = placeOf(map, state.chosen);
  const others = (neighborsOf.get(state.chosen) ?? [])
    .map((row) => placeOf(map, row))
    .filter(Boolean);
  map.links.replaceChildren(...others.map((place) => ring(place, 3.5, { class: "neighbor" })));
  if (!center) return;
  const d = others.map((place) => `M${center}L${place}`).join("");
  const rim = { class: "chosen", "stroke-width": 2.2 };
  map.links.append(svgElement("path", { d, "stroke-width": 0.7 }), ring(center, 6.5, rim));
}

/** Ring a row in every map, and name it in the one that is pointed at. */
function point(pointed, row) {
  for (const map of maps) {
    const place = placeOf(map, row);
    const tip = one(".tip", map.figure);
    map.pointer.replaceChildren(...(place ? [ring(place, 6, { "stroke-width": 1.5 })] : []));
    tip.hidden = !place || map !== pointed;
    if (tip.hidden) continue;
    tip.textContent = describe(row);
    tip.style.setProperty("--x", `${(100 * place[0]) / map.width}%`);
    tip.style.setProperty("--y", `${(100 * place[1]) / map.height}%`);
  }
}

function drawMaps() {
  for (const map of maps) {
    fit(map);
    const legend = document.getElementById(`keys-${state.coloring || map.coloring}`);
    one(".coloring", map.figure).replaceChildren(legend.content.cloneNode(true));
    paint(map, one("canvas", map.figure), 2.5);
    tagGroups(map);
    showNeighbors(map);
  }
}
