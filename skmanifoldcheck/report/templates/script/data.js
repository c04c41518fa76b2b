// The page's data, and the reader's current question. A row is a position in the columns of `table`.
const packed = Uint8Array.from(atob(document.getElementById("data").text), (c) => c.charCodeAt(0));
const unpacked = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
const data = await new Response(unpacked).json();
const table = Object.fromEntries(data.table.map(([name, column]) => [name, data.columns[column]]));
const allRows = Array.from(table.row.keys());
const neighborsOf = new Map(data.neighbors.map(([row, ...others]) => [row, others]));

const state = { coloring: "", selected: null, chosen: null, zoomed: false };

const one = (selector, root = document) => root.querySelector(selector);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

function svgElement(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function rowName(row) {
  const name = String(table.row[row]);
  return /^\d+$/.test(name) ? `${data.rowNoun} ${name}` : name;
}

function describe(row) {
  const { label, cluster } = data.colorings;
  const parts = [rowName(row)];
  if (table.file_row && data.rowNoun !== "line") parts.push(`line ${table.file_row[row]}`);
  if (label) parts.push(`${label.name}: ${table.label[row] ?? "none"}`);
  if (cluster) parts.push(`cluster ${cluster.codes[row]}`);
  return parts.join(" · ");
}
