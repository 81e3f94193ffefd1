// Places a graph's nodes so that their distances resemble the lengths of the paths between them,
// by stochastic gradient descent of the stress (Zheng, Pawar and Goodman, 2018).

/** @typedef {{x: number, y: number}} Position */
/** @typedef {{from: number, to: number, length: number}} Path */
/** @typedef {{positions: Map<string, Position>, width: number, height: number}} Layout */

/**
 * The step size decays exponentially to LAST_RATE over ROUNDS passes through all pairs of nodes. A
 * layout that continues from the previous one starts at GENTLE_RATE, so that nodes move little.
 * These constants only affect the drawing, and were not tuned.
 */
const ROUNDS = 30;
const LAST_RATE = 0.02;
const GENTLE_RATE = 0.3;
// A connected part keeps its old shape unless a fresh layout has less than this share of its
// stress.
const WORTH_A_JUMP = 0.7;
/** The ratio of width to height that the packed parts aim for. */
const ASPECT_RATIO = 1.6;

/**
 * Returns a function that lays out a graph, given as its nodes and the groups of them that are
 * joined. Each layout stays close to the one before. An edge is about one unit long.
 * @returns {(nodes: string[], groups: string[][]) => Layout}
 */
export function steadyLayout() {
  /** @type {Map<string, Position>} */
  let known = new Map();
  /** @type {Set<string>} */
  let knownShapes = new Set();
  return (nodes, groups) => {
    const neighbours = new Map(nodes.map((node) => [node, new Set([node])]));
    for (const group of groups) {
      for (const node of group) group.forEach((other) => neighbours.get(node)?.add(other));
    }
    const shapes = new Set();
    const parts = connectedParts(neighbours).map((part) => {
      const paths = pathsWithin(part, neighbours);
      const shape = JSON.stringify([part, paths.map((path) => path.length)]);
      shapes.add(shape);
      const old = part.map((node) => known.get(node));
      const positions = knownShapes.has(shape) ? old : settle(old, paths);
      return new Map(part.map((node, i) => [node, /** @type {Position} */ (positions[i])]));
    });
    known = new Map(parts.flatMap((part) => [...part]));
    knownShapes = shapes;
    return pack(parts.map(spread));
  };
}

/**
 * The number of edges from `start` to each node that it reaches, by breadth-first search.
 * @param {string} start
 * @param {Map<string, Set<string>>} neighbours
 */
function distancesFrom(start, neighbours) {
  const distances = new Map([[start, 0]]);
  for (const [node, distance] of distances) {
    for (const next of neighbours.get(node) ?? []) {
      if (!distances.has(next)) distances.set(next, distance + 1);
    }
  }
  return distances;
}

/**
 * The graph's connected parts, the largest first.
 * @param {Map<string, Set<string>>} neighbours
 */
function connectedParts(neighbours) {
  const parts = [];
  for (let rest = [...neighbours.keys()]; rest.length > 0; ) {
    const reached = distancesFrom(rest[0], neighbours);
    parts.push(rest.filter((node) => reached.has(node)));
    rest = rest.filter((node) => !reached.has(node));
  }
  return parts.sort((a, b) => b.length - a.length);
}

/**
 * The length of the shortest path between each pair of the part's nodes.
 * @param {string[]} part
 * @param {Map<string, Set<string>>} neighbours
 * @returns {Path[]}
 */
function pathsWithin(part, neighbours) {
  return part.flatMap((node, from) => {
    const distances = distancesFrom(node, neighbours);
    const earlier = part.slice(0, from);
    return earlier.map((other, to) => ({ from, to, length: distances.get(other) ?? 1 }));
  });
}

/**
 * Lays out one connected part, continuing from its old positions unless a fresh start is much
 * better.
 * @param {(Position | undefined)[]} old
 * @param {Path[]} paths
 */
function settle(old, paths) {
  const circle = old.map((_, i) => {
    const angle = (2 * Math.PI * i) / old.length;
    return { x: Math.cos(angle), y: Math.sin(angle) };
  });
  const longest = paths.reduce((most, path) => Math.max(most, path.length), 1);
  const fresh = levelled(relax(circle, paths, longest ** 2));
  if (!old.some(Boolean)) return fresh;
  const start = old.map((position, i) => position ?? circle[i]);
  const kept = relax(start, paths, GENTLE_RATE);
  // The slack keeps a part whose stress is next to nothing either way.
  const slack = 0.01 * old.length;
  return stress(fresh, paths) + slack < WORTH_A_JUMP * stress(kept, paths) ? fresh : kept;
}

/**
 * Runs the gradient descent. The pairs are shuffled with a fixed seed, so that the same graph
 * always gets the same layout.
 * @param {Position[]} start
 * @param {Path[]} paths
 * @param {number} firstRate
 */
function relax(start, paths, firstRate) {
  // Nodes of parts that have just been joined may lie on each other.
  const positions = start.map(({ x, y }, i) => ({ x: x + 1e-3 * Math.sin(i), y: y + 1e-5 * i }));
  const order = [...paths];
  let seed = 1;
  for (let round = 0; round < ROUNDS; ++round) {
    const rate = firstRate * (LAST_RATE / firstRate) ** (round / (ROUNDS - 1));
    for (let i = order.length - 1; i >= 0; --i) {
      seed = (seed * 48271) % 2147483647;
      const pick = seed % (i + 1);
      const path = order[pick];
      order[pick] = order[i];
      order[i] = path;
      pull(positions[path.from], positions[path.to], path.length, rate);
    }
  }
  return positions;
}

/**
 * Moves two nodes towards the distance `length` from each other.
 * @param {Position} a
 * @param {Position} b
 * @param {number} length
 * @param {number} rate
 */
function pull(a, b, length, rate) {
  const dx = a.x - b.x;
  const dy = a.y - b.y;
  const share = (Math.min(rate / length ** 2, 1) * (1 - length / Math.sqrt(dx * dx + dy * dy))) / 2;
  a.x -= share * dx;
  a.y -= share * dy;
  b.x += share * dx;
  b.y += share * dy;
}

/**
 * The sum of the squared relative errors of the distances.
 * @param {Position[]} positions
 * @param {Path[]} paths
 */
function stress(positions, paths) {
  return paths.reduce((sum, { from, to, length }) => {
    const [a, b] = [positions[from], positions[to]];
    return sum + (Math.hypot(a.x - b.x, a.y - b.y) / length - 1) ** 2;
  }, 0);
}

/** @param {Position[]} positions */
function extent(positions) {
  const xs = positions.map(({x}) => x);
  const ys = positions.map(({y}) => y);
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  return { left, top, width: Math.max(...xs) - left, height: Math.max(...ys) - top };
}

/**
 * Rotates the positions so that they take the least height.
 * @param {Position[]} positions
 */
function levelled(positions) {
  const turns = Array.from({ length: 90 }, (_, i) => {
    const [cos, sin] = [Math.cos((i * Math.PI) / 90), Math.sin((i * Math.PI) / 90)];
    return positions.map(({ x, y }) => ({ x: cos * x - sin * y, y: sin * x + cos * y }));
  });
  return turns.reduce((best, turn) => (extent(turn).height < extent(best).height ? turn : best));
}

/**
 * Enlarges a dense part until each node has about a unit of area, and adds a margin.
 * @param {Map<string, Position>} part
 * @returns {Layout}
 */
function spread(part) {
  const { left, top, width, height } = extent([...part.values()]);
  const scale = Math.max(1, Math.sqrt(part.size - 1) / Math.max(width, height, 0.5));
  const positions = new Map();
  for (const [node, { x, y }] of part) {
    positions.set(node, { x: (x - left) * scale + 0.5, y: (y - top) * scale + 0.5 });
  }
  return { positions, width: width * scale + 1, height: height * scale + 1 };
}

/**
 * Arranges the parts in rows.
 * @param {Layout[]} parts
 * @returns {Layout}
 */
function pack(parts) {
  const area = parts.reduce((sum, part) => sum + part.width * part.height, 0);
  const rowWidth = Math.max(Math.sqrt(area * ASPECT_RATIO), ...parts.map((part) => part.width));
  const whole = { positions: new Map(), width: 0, height: 0 };
  let [left, top] = [0, 0];
  for (const part of parts) {
    if (left + part.width > rowWidth) [left, top] = [0, whole.height];
    for (const [node, { x, y }] of part.positions) {
      whole.positions.set(node, { x: left + x, y: top + y });
    }
    left += part.width;
    whole.width = Math.max(whole.width, left);
    whole.height = Math.max(whole.height, top + part.height);
  }
  return whole;
}
