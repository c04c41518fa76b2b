// Setting a figure, its caption and its legend on one sheet.
const FONT = "Helvetica, Arial, sans-serif";
const MARGIN = 10;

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
    flow(
      lines.map((line) => [line]),
      size,
      weight,
      width,
    );
  };
  paragraph(one("figcaption b", figure).textContent, 13, 700);
  paragraph(one("figcaption span", figure).textContent, 10, 400);
  if (state.selected && figure.dataset.map)
    paragraph(one("#selection output").textContent, 10, 400);
  const box = { x: MARGIN, y: Math.ceil(y), width, height };
  for (const [name, value] of Object.entries({ ...box, "font-size": 10.5 }))
    plot.setAttribute(name, value);
  sheet.append(plot);
  y = box.y + height;
  const partsOf = (key) =>
    all("svg, span", key).map((part) => (part.viewBox ? part : part.textContent));
  for (const keys of all(".keys", figure)) flow(all("li", keys).map(partsOf), 10, 400, 8);
  const size = [width + 2 * MARGIN, Math.ceil(y) + MARGIN];
  sheet.setAttribute("viewBox", `0 0 ${size.join(" ")}`);
  return { sheet, box, size };
}
