// A map's dots, stamped straight into pixels: a canvas's own shapes are too slow for 100,000 rows.
const BACKGROUND = ["#e3e6ea", "o"];
const FAR_RADIUS = 2.6;
const SHUFFLE = 1000003; // a prime, so that no group is always on top

/** The pixels that a marker covers, as offsets and opacities. */
function stampOf(marker, radius, rowLength) {
  const reach = Math.ceil(1.4 * radius);
  const side = 2 * reach + 1;
  const pen = new OffscreenCanvas(side, side).getContext("2d", { willReadFrequently: true });
  pen.setTransform(radius / 10, 0, 0, radius / 10, side / 2, side / 2);
  pen.fill(new Path2D(`M0 0${data.markers[marker]}`));
  const pixels = pen.getImageData(0, 0, side, side).data;
  const offsets = [];
  const opacities = [];
  for (let k = 0; k < side * side; k++) {
    if (!pixels[4 * k + 3]) continue;
    offsets.push(4 * ((Math.floor(k / side) - reach) * rowLength + (k % side) - reach));
    opacities.push((0.85 * pixels[4 * k + 3]) / 255);
  }
  return { offsets, opacities };
}

/** Paint a map at `scale` pixels to a unit of its SVG: first the faint rows, then the others. */
function paint(map, canvas, scale) {
  canvas.width = Math.round(map.width * scale);
  canvas.height = Math.round(map.height * scale);
  const image = new ImageData(canvas.width, canvas.height);
  const pixels = image.data.fill(255);
  const { codes, styles } = coloringOf(map);
  const stamps = {};
  const brushes = (radius) =>
    [BACKGROUND, ...styles].map(([color, marker]) => ({
      rgb: [1, 3, 5].map((start) => parseInt(color.slice(start, start + 2), 16)),
      ...(stamps[marker + radius] ??= stampOf(marker, radius * scale, image.width)),
    }));
  const radius = map.radius * Math.min(map.zoom ** 0.5, Math.max(1, FAR_RADIUS / map.radius));
  const [usual, large] = [radius, Math.max(radius, FAR_RADIUS)].map(brushes);
  const { rows, x, y, emphasis } = map;
  for (const inFront of [false, true]) {
    for (let step = 0; step < rows.length; step++) {
      const k = (step * SHUFFLE) % rows.length;
      const isFaint = state.selected ? !state.selected[rows[k]] : emphasis[k] < 0;
      const code = isFaint ? -1 : (codes?.[rows[k]] ?? 0);
      if (code >= 0 !== inFront || !inFrame(map, k)) continue;
      const { rgb, offsets, opacities } = (emphasis[k] > 0 ? large : usual)[code + 1];
      const center = 4 * (Math.floor(y[k] * scale) * image.width + Math.floor(x[k] * scale));
      for (let p = 0; p < offsets.length; p++) {
        const at = center + offsets[p];
        for (let c = 0; c < 3; c++) pixels[at + c] += (rgb[c] - pixels[at + c]) * opacities[p];
      }
    }
  }
  canvas.getContext("2d").putImageData(image, 0, 0);
}
