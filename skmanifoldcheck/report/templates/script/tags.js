// The groups' names on a map.

/** Write each group's name above it, or on it if it is large, where it has a patch to itself. */
function tagGroups(map) {
  const { tags = [], codes } = coloringOf(map);
  const members = tags.map(() => []);
  if (tags.length) map.rows.forEach((row, k) => inFrame(map, k) && members[codes[row]]?.push(k));
  const badges = all(".marks circle", map.svg).map(({ cx, cy }) => ({
    x: cx.baseVal.value,
    y: cy.baseVal.value + 4,
    text: "()",
  }));
  const placed = [];
  members.forEach((group, code) => {
    const [xs, ys] = [map.x, map.y].map((values) =>
      Float32Array.from(group, (k) => values[k]).sort(),
    );
    const [x, middle] = [xs, ys].map((sorted) => sorted[group.length >> 1]);
    const top = Math.max(ys[Math.floor(0.03 * group.length)] - 6, 10);
    const balance = (y, reach) => {
      let [own, others] = [0, 0];
      map.rows.forEach((row, k) => {
        if (Math.abs(map.x[k] - x) > 12 || Math.abs(map.y[k] - y) > reach) return;
        if (codes[row] === code) own++;
        else others++;
      });
      return own - 2 * others;
    };
    if (!group.length || balance(middle, 12) <= 0) return;
    const text = tags[code];
    const isFree = (y) =>
      [...badges, ...placed].every(
        (other) =>
          Math.abs(other.y - y) > 10 || Math.abs(other.x - x) > 3.3 * (other.text + text).length,
      );
    const above = middle - top < 45 && balance(top - 4, 5) >= 0 ? [top] : [];
    const y = [...above, middle + 4].find(isFree);
    if (y) placed.push({ x, y, text });
  });
  const style = { fill: "#111", stroke: "#fff", "stroke-width": 3, "paint-order": "stroke" };
  const font = { "text-anchor": "middle", "font-weight": 600, "stroke-linejoin": "round" };
  map.tags.replaceChildren(
    ...placed.map(({ x, y, text }) => svgElement("text", { x, y, ...style, ...font }, text)),
  );
}
