// Pointing at a map, choosing a row and outlining a region, by mouse, finger or keyboard.
const REACH = 14; // units of a map's SVG
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

function encloses(outline, x, y) {
  let inside = false;
  let [x0, y0] = outline.at(-1);
  for (const [x1, y1] of outline) {
    if (y0 > y !== y1 > y && x < x0 + ((y - y0) * (x1 - x0)) / (y1 - y0)) inside = !inside;
    [x0, y0] = [x1, y1];
  }
  return inside;
}

function showOutline(map, outline) {
  point(null, null);
  map.pointer.append(svgElement("polygon", { points: outline.join(" "), class: "outline" }));
}

function selectRegion(map, outline) {
  point(null, null);
  const rows = map.rows.filter((_, k) => inFrame(map, k) && encloses(outline, map.x[k], map.y[k]));
  select(rows, map.rows.length < allRows.length ? "A region of a sample" : "A region");
}

/** In a crowd, a row whose neighbours are known is as good as the nearest. */
function rowAt(map, place, reach) {
  return nearestRow(map, place, 5, (row) => neighborsOf.has(row)) ?? nearestRow(map, place, reach);
}

function followPointer(map, plot) {
  let outline = null;
  const placeAt = ({ clientX, clientY }) => {
    const box = plot.getBoundingClientRect();
    return [clientX - box.x, clientY - box.y].map((offset) => (offset * map.width) / box.width);
  };
  const isDrag = () =>
    outline.some(([x, y]) => Math.hypot(x - outline[0][0], y - outline[0][1]) > 6);
  plot.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    outline = [placeAt(event)];
    plot.setPointerCapture(event.pointerId);
  });
  plot.addEventListener("pointermove", (event) => {
    outline?.push(placeAt(event));
    if (outline && isDrag()) showOutline(map, outline);
    else point(map, rowAt(map, placeAt(event), REACH));
  });
  plot.addEventListener("pointerup", () => {
    if (outline && isDrag()) selectRegion(map, outline);
    else if (outline) choose(rowAt(map, outline[0], REACH));
    outline = null;
  });
  plot.addEventListener("pointerleave", () => {
    outline = null;
    point(null, null);
  });
}

function followKeys(map, plot) {
  const [left, top, right, bottom] = map.frame;
  let [x, y] = [(left + right) / 2, (top + bottom) / 2];
  let corner = null;
  const box = () => [corner, [x, corner[1]], [x, y], [corner[0], y]];
  plot.addEventListener("keydown", (event) => {
    if (event.key === "Enter") choose(rowAt(map, [x, y]));
    if (!(event.key in ARROWS)) return;
    event.preventDefault();
    corner = event.shiftKey ? (corner ?? [x, y]) : null;
    const [dx, dy] = ARROWS[event.key].map((sign) => sign * (event.altKey ? 1 : 10));
    x = Math.min(Math.max(x + dx, left), right);
    y = Math.min(Math.max(y + dy, top), bottom);
    if (corner) showOutline(map, box());
    else point(map, rowAt(map, [x, y]));
    map.pointer.append(svgElement("path", { d: `M${x - 9} ${y}h18m-9 -9v18` }));
  });
  plot.addEventListener("keyup", ({ key }) => {
    if (key !== "Shift" || !corner) return;
    selectRegion(map, box());
    corner = null;
  });
  plot.addEventListener("blur", () => point(null, null));
}

for (const map of maps) {
  const plot = one(".plot", map.figure);
  followPointer(map, plot);
  followKeys(map, plot);
}
one("#outlining").addEventListener("click", ({ target }) => {
  target.ariaPressed = document.body.classList.toggle("outlining");
});
