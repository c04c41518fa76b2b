"use strict";
const REACH = 24; // pixels from a point within which it counts as pointed at
const rows = JSON.parse(document.getElementById("rows").textContent);
const maps = Array.from(document.querySelectorAll("[data-places]"), (plot) => ({
  plot,
  places: JSON.parse(plot.dataset.places), // in thousandths of the plot, from its top left
  pointer: plot.querySelector(".pointer"),
  mark: plot.querySelector(".mark"),
  tip: plot.querySelector(".tip"),
}));
let kept = null;

function pointedAt(map, event) {
  const box = map.plot.getBoundingClientRect();
  const gaps = map.places.map(([x, y]) =>
    Math.hypot(
      box.left + (x * box.width) / 1000 - event.clientX,
      box.top + (y * box.height) / 1000 - event.clientY,
    ),
  );
  const gap = Math.min(...gaps);
  return gap <= REACH ? { map, row: gaps.indexOf(gap) } : null;
}

function show(target) {
  for (const map of maps) {
    map.mark.hidden = !target;
    map.tip.hidden = target?.map !== map;
    if (!target) continue;
    const [x, y] = map.places[target.row];
    map.pointer.style.setProperty("--x", `${x / 10}%`);
    map.pointer.style.setProperty("--y", `${y / 10}%`);
    map.tip.textContent = rows[target.row];
  }
}

for (const map of maps) {
  map.plot.addEventListener("pointermove", (event) => show(pointedAt(map, event) ?? kept));
  map.plot.addEventListener("pointerleave", () => show(kept));
  map.plot.addEventListener("click", (event) => show((kept = pointedAt(map, event))));
}
