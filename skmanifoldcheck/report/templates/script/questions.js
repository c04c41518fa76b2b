// The controls: colouring, search, selection, and the panel that says what is chosen.
const MAX_MATCHES = 8;

function recolor(coloring) {
  state.coloring = one("#coloring").value = coloring;
  drawMaps();
}

function select(rows, name = "") {
  state.selected = rows.length ? new Uint8Array(allRows.length) : null;
  for (const row of rows) state.selected[row] = 1;
  state.zoomed &&= rows.length > 0;
  const count = `${rows.length.toLocaleString("en")} row${rows.length === 1 ? "" : "s"} selected`;
  one("#selection output").textContent = name ? `${name}: ${count}` : count;
  one("#selection").hidden = !rows.length;
  one("#zoom").ariaPressed = state.zoomed;
  one("#group").value = "";
  drawMaps();
}

function selectGroup(value) {
  const [key, code] = value.split(" ");
  const { codes, groups, name } = data.colorings[key];
  const title = key === "label" ? `${name} ${groups[code]}` : groups[code];
  select(
    allRows.filter((row) => codes[row] === Number(code)),
    title,
  );
  one("#group").value = value;
}

function rowButton(row, text = table.row[row]) {
  const button = Object.assign(document.createElement("button"), {
    type: "button",
    textContent: text,
  });
  button.title = describe(row);
  button.addEventListener("click", () => {
    choose(row);
    one("#chosen output").focus();
  });
  return button;
}

function choose(row) {
  state.chosen = row;
  one("#matches").replaceChildren();
  one("#chosen").hidden = row === null;
  maps.forEach(showNeighbors);
  if (row === null) return;
  one("#chosen output").textContent = describe(row);
  const neighbors = neighborsOf.get(row);
  const place = placeOf(maps[0], row) ?? [0, 0];
  const known = () => nearestRow(maps[0], place, Infinity, (other) => neighborsOf.has(other));
  const parts = neighbors
    ? ["Nearest in the data:", ...neighbors.map((other) => rowButton(other))]
    : [
        "The page holds the neighbours of a sample only.",
        rowButton(known(), "Go to a row near this one"),
      ];
  one("#neighbors").replaceChildren(...parts);
}

/** The rows whose names hold the text, those that are exactly it first. */
function matches(text) {
  const wanted = text.trim().toLowerCase();
  const names = table.row.map((name) => String(name).toLowerCase());
  const found = wanted ? allRows.filter((row) => names[row].includes(wanted)) : [];
  const exact = found.filter((row) => names[row] === wanted);
  return { found: [...new Set([...exact, ...found])], exact };
}

one("#find").addEventListener("input", ({ target }) => {
  const rows = matches(target.value).found.slice(0, MAX_MATCHES);
  const none = target.value.trim() && !rows.length ? ["No row on this page has that name."] : [];
  one("#matches").replaceChildren(...none, ...rows.map((row) => rowButton(row)));
});
one("#find").form.addEventListener("submit", (event) => {
  event.preventDefault();
  const text = one("#find").value;
  const { found, exact } = matches(text);
  const rows = exact.length ? exact : found;
  if (!rows.length) return;
  select(rows.length > 1 ? rows : [], `Names with “${text.trim()}”`);
  choose(rows.length === 1 ? rows[0] : null);
});
one("#coloring").addEventListener("change", ({ target }) => recolor(target.value));
one("#group").addEventListener("change", ({ target }) =>
  target.value ? selectGroup(target.value) : select([]),
);
one("#zoom").addEventListener("click", () => {
  state.zoomed = !state.zoomed;
  one("#zoom").ariaPressed = state.zoomed;
  drawMaps();
});
one("#unselect").addEventListener("click", () => select([]));
one("#unchoose").addEventListener("click", () => choose(null));
document.addEventListener("keydown", ({ key }) => {
  if (key !== "Escape") return;
  choose(null);
  select([]);
});
document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-group], [data-rows], [data-coloring]");
  if (!button) return;
  const { group, rows, name, coloring } = button.dataset;
  if (group) selectGroup(group);
  if (button.matches("li")) return; // a legend is beside its map already
  if (rows) {
    let row = 0;
    const named = new Set(data.rowSets[rows].map((step) => (row += step)));
    const others = "zoomPast" in button.dataset;
    state.zoomed ||= others;
    select(
      allRows.filter((each) => named.has(each) !== others),
      others ? "The other rows" : name,
    );
  }
  if (coloring) recolor(coloring);
  const figure = button.closest("figure") ?? maps[0].figure;
  one(".plot", figure).focus({ preventScroll: true });
  figure.scrollIntoView({ block: "center" });
});
