// Rows as CSV, and figures as PNG or SVG with their titles and legends.
const PRINT_SCALE = 5; // 2,200 pixels across: 300 to the inch over a page's width

function save(blob, name) {
  const link = Object.assign(document.createElement("a"), { download: name });
  link.href = URL.createObjectURL(blob);
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

/** Text is quoted, and led by an apostrophe where a spreadsheet would run it as a formula. */
function cell(value) {
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value !== "string") return value ?? "";
  const isFormula = /^\s*[=+\-@]/.test(value);
  return `"${isFormula ? "'" : ""}${value.replaceAll('"', '""')}"`;
}

function saveRows(rows, name) {
  const header = data.table.map(([column]) => column);
  const lines = [header, ...rows.map((row) => data.table.map(([name]) => table[name][row]))];
  const text = lines.map((line) => `${line.map(cell).join(",")}\r\n`).join("");
  save(new Blob(["\ufeff", text], { type: "text/csv" }), name); // the mark tells Excel it is UTF-8
}

async function saveFigure(figure, format) {
  const name = one("figcaption b", figure)
    .textContent.toLowerCase()
    .match(/[\p{L}\d]+/gu)
    .join("-");
  const { sheet, box, size } = composed(figure);
  const map = maps.find((each) => each.figure === figure);
  const dots = document.createElement("canvas");
  if (map) paint(map, dots, PRINT_SCALE);
  const markup = () => {
    const text = new XMLSerializer().serializeToString(sheet).replace(/\p{Cc}/gu, " "); // not XML
    return new Blob([text], { type: "image/svg+xml" });
  };
  if (format === "svg") {
    if (map) sheet.prepend(svgElement("image", { ...box, href: dots.toDataURL() }));
    sheet.prepend(svgElement("rect", { width: size[0], height: size[1], fill: "#fff" }));
    return save(markup(), `${name}.svg`);
  }
  const canvas = document.createElement("canvas");
  [canvas.width, canvas.height] = size.map((length) => length * PRINT_SCALE);
  sheet.setAttribute("width", canvas.width);
  sheet.setAttribute("height", canvas.height);
  const image = Object.assign(new Image(), { src: URL.createObjectURL(markup()) });
  await image.decode();
  const pen = Object.assign(canvas.getContext("2d"), { fillStyle: "#fff" });
  pen.fillRect(0, 0, canvas.width, canvas.height);
  if (map) pen.drawImage(dots, box.x * PRINT_SCALE, box.y * PRINT_SCALE);
  pen.drawImage(image, 0, 0);
  URL.revokeObjectURL(image.src);
  canvas.toBlob((blob) => save(blob, `${name}.png`));
}

one("#save-table").addEventListener("click", () => saveRows(allRows, "rows.csv"));
one("#save-selection").addEventListener("click", () =>
  saveRows(
    allRows.filter((row) => state.selected[row]),
    "selection.csv",
  ),
);
for (const button of all("[data-format]")) {
  button.addEventListener("click", () =>
    saveFigure(button.closest("figure"), button.dataset.format),
  );
}
