// Where nodes go.

const CELL = { x: 155, y: 70 }; // Room for a node and its caption.
const FORCES_UP_TO = 150; // The cost of forces grows with the square of the nodes.
const CLEARANCE = 78;
const EDGE_LENGTH = 105;
const ORIGIN = { x: 0, y: 0 };

/** Lays out each connected piece, and packs the pieces into about the shape of the view. */
export function arrange(cy) {
  const pieces = cy
    .elements()
    .components()
    .map((piece) => piece.nodes())
    .filter((nodes) => nodes.nonempty());
  const aspect = cy.width() / cy.height() || 1.6; // A hidden view has no size.
  for (const nodes of pieces) {
    grow(nodes);
    if (nodes.length > 1 && nodes.length <= FORCES_UP_TO) relax(nodes, aspect);
  }
  // Pieces of one size keep the order of the result.
  const order = new Map(cy.nodes().map((node, at) => [node, at]));
  pieces.sort((a, b) => order.get(a[0]) - order.get(b[0]));
  pack(pieces, aspect);
}

/** Puts `nodes` in the nearest free places around `centre`, and moves no other. */
export function placeAround(centre, nodes, others) {
  const taken = others.map((node) => node.position());
  const places = freePlaces(centre, taken);
  nodes.forEach((node) => void node.position(places.next().value));
}

/** Breadth first from the best connected node, each near the one that it was reached from. */
function grow(nodes) {
  const taken = [ORIGIN];
  const placed = new Set([nodes.max((node) => node.degree()).ele.position({ ...ORIGIN })]);
  for (const node of placed) {
    const places = freePlaces(node.position(), taken);
    for (const next of node.neighborhood().nodes()) {
      if (!placed.has(next)) placed.add(next.position(places.next().value));
    }
  }
}

function relax(nodes, aspect) {
  const edges = nodes.connectedEdges().filter((edge) => !edge.isLoop());
  const numIter = Math.min(600, Math.round(20000 / nodes.length));
  const coolingFactor = 0.001 ** (1 / numIter);
  const forces = { idealEdgeLength: 70, nodeRepulsion: 40000, numIter, coolingFactor };
  nodes
    .union(edges)
    .layout({ name: "cose", animate: false, fit: false, ...forces })
    .run();

  // Forces leave it sparse and at any angle. Turned and shrunk, it fits with legible captions.
  const lengths = edges.map((edge) => distance(edge.source().position(), edge.target().position()));
  const length = EDGE_LENGTH * (1 + 2.5 / Math.max(nodes.length, 6)); // A few have room for names.
  const scale = length / (lengths.sort((a, b) => a - b)[lengths.length >> 1] || 1);
  const turn = (aspect < 1 ? Math.PI / 2 : 0) - longAxis(nodes.map((node) => node.position()));
  const [cos, sin] = [scale * Math.cos(turn), scale * Math.sin(turn)];
  const taken = [];
  for (const node of nodes.sort((a, b) => b.degree() - a.degree())) {
    const { x, y } = node.position();
    const wanted = { x: 1.3 * (x * cos - y * sin), y: x * sin + y * cos };
    node.position(freePlaces(wanted, taken, 12, 0).next().value);
  }
}

const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

/** The angle of the first principal component. */
function longAxis(points) {
  const mean = (of) => points.reduce((sum, point) => sum + of(point), 0) / points.length;
  const covariance = (a, b) => mean((p) => p[a] * p[b]) - mean((p) => p[a]) * mean((p) => p[b]);
  return Math.atan2(2 * covariance("x", "y"), covariance("x", "x") - covariance("y", "y")) / 2;
}

/** In shelves, the tallest first. */
function pack(pieces, aspect) {
  const boxes = pieces.map((nodes) => {
    const [xs, ys] = ["x", "y"].map((axis) => nodes.map((node) => node.position(axis)));
    const [left, top] = [Math.min(...xs), Math.min(...ys)];
    return {
      nodes,
      left,
      top,
      width: Math.max(...xs) - left + CELL.x,
      height: Math.max(...ys) - top + CELL.y,
    };
  });
  const area = boxes.reduce((sum, box) => sum + box.width * box.height, 0);
  const width = Math.max(1.15 * Math.sqrt(area * aspect), ...boxes.map((box) => box.width));
  let [x, y, bottom] = [0, 0, 0];
  for (const box of boxes.sort((a, b) => b.height - a.height)) {
    if (x + box.width > width) [x, y] = [0, bottom];
    box.nodes.shift({ x: x - box.left, y: y - box.top });
    x += box.width;
    bottom = Math.max(bottom, y + box.height);
  }
}

function* freePlaces(centre, taken, step = 0.55 * CLEARANCE, first = 7) {
  for (const place of spiral(centre, step, first)) {
    const isNear = ({ x, y }) => (x - place.x) ** 2 / 2 + (y - place.y) ** 2 < CLEARANCE ** 2 / 1.5;
    if (taken.some(isNear)) continue;
    taken.push(place);
    yield place;
  }
}

/** A sunflower's seeds, which fill a disc evenly and never line up. Captions make it wide. */
function* spiral({ x, y }, step, first) {
  const goldenAngle = Math.PI * (3 - Math.sqrt(5));
  yield { x, y };
  for (let at = 0; ; at++) {
    const radius = step * Math.sqrt(at + first);
    yield {
      x: x + 1.4 * radius * Math.cos(at * goldenAngle),
      y: y + radius * Math.sin(at * goldenAngle),
    };
  }
}
