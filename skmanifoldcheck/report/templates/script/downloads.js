// Rows as CSV, and figures as PNG or SVG with their titles and legends.
const PRINT_SCALE = 5; // 2,200 pixels across: 300 to the inch over a page's width
const FONT = "Helvetica, Arial, sans-serif";
const MARGIN = 10;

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

/** A figure as one SVG, and the place in it of the plot. */
function composed(figure) {
  const plot = one(".plot svg", figure).cloneNode(true);
  one(".pointer", plot)?.remove();
  const { width, height } = one(".plot svg", figure).viewBox.baseVal;
  const sheet = svgElement("svg", { "font-family": FONT, "font-size": 10, fill: "#1f2328" });
  const ruler = new OffscreenCanvas(1, 1).getContext("2d");
  let [x, y] = [0, MARGIN];
  // Words and swatches flow like a paragraph, and the parts of one entry stay together.
  const flow = (entries, size, weight, gap) => {
    ruler.font = `${weight} ${size}px ${FONT}`;
    const length = (part) => (part.viewBox?.baseVal.width ?? ruler.measureText(part).width) + 3;
    for (const parts of entries) {
      const room = parts.reduce((sum, part) => sum + length(part), 0);
      if (x && x + room > width) [x, y] = [0, y + 1.4 * size];
      for (const part of parts) {
        const font = { y: y + size, "font-size": size, "font-weight": weight };
        const element = part.viewBox ? part.cloneNode(true) : svgElement("text", font, part);
        if (part.viewBox) element.setAttribute("y", y);
        element.setAttribute("x", MARGIN + x);
        sheet.append(element);
        x += length(part);
      }
      x += gap;
    }
    if (x) [x, y] = [0, y + 1.4 * size];
  };
  const paragraph = (text, size, weight) => {
    ruler.font = `${weight} ${size}px ${FONT}`;
    const lines = [];
    for (const word of text.match(/\S+/g) ?? []) {
      const longer = `${lines.at(-1)} ${word}`;
      if (lines.length && ruler.measureText(longer).width < width) lines[lines.length - 1] = longer;
      else lines.push(word);
    }
    flow(lines.map((line) => [line]), size, weight, width);
  };
  paragraph(one("figcaption b", figure).textContent, 13, 700);
  paragraph(one("figcaption span", figure).textContent, 10, 400);
  if (state.selected && figure.dataset.map) paragraph(one("#selection output").textContent, 10, 400);
  const box = { x: MARGIN, y: Math.ceil(y), width, height };
  for (const [name, value] of Object.entries({ ...box, "font-size": 10.5 })) plot.setAttribute(name, value);
  sheet.append(plot);
  y = box.y + height;
  const partsOf = (key) => all("svg, span", key).map((part) => (part.viewBox ? part : part.textContent));
  for (const keys of all(".keys", figure)) flow(all("li", keys).map(partsOf), 10, 400, 8);
  const size = [width + 2 * MARGIN, Math.ceil(y) + MARGIN];
  sheet.setAttribute("viewBox", `0 0 ${size.join(" ")}`);
  return { sheet, box, size };
}

async function saveFigure(figure, format) {
  const name = one("figcaption b", figure).textContent.toLowerCase().match(/[\p{L}\d]+/gu).join("-");
  const { sheet, box, size } = composed(figure);
  const map = maps.find((each) => each.figure === figure);
  const dots = document.createElement("canvas");
  if (map) paint(map, dots, PRINT_SCALE);
  const markup = () => new Blob([new XMLSerializer().serializeToString(sheet)], { type: "image/svg+xml" });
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
  saveRows(allRows.filter((row) => state.selected[row]), "selection.csv"),
);
for (const button of all("[data-format]")) {
  button.addEventListener("click", () => saveFigure(button.closest("figure"), button.dataset.format));
}
addEventListener("beforeprint", () => all("details").forEach((table) => (table.open = true)));
