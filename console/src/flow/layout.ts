import dagre from '@dagrejs/dagre';
import type { Picture } from './picture';

export const BOX = { width: 280, height: 64 };

interface Point {
  x: number;
  y: number;
}

// Rounds the corners of the line through the points.
function path(points: Point[]): string {
  return points
    .map(({ x, y }, i) => {
      const next = points[i + 1];
      if (i === 0) return `M${x} ${y}`;
      return next ? `Q${x} ${y} ${(x + next.x) / 2} ${(y + next.y) / 2}` : `L${x} ${y}`;
    })
    .join('');
}

// Steps go by their positions, since a name may be any text.
export function layOut(picture: Picture, labels: string[], across: boolean) {
  const graph = new dagre.graphlib.Graph({ multigraph: true }).setGraph({
    rankdir: across ? 'LR' : 'TB',
    nodesep: 24,
    ranksep: across ? 44 : 26,
    marginx: 16,
    marginy: 12,
  });
  const ids = new Map(picture.steps.map((step, i) => [step.name, String(i)]));
  picture.steps.forEach((_, i) => graph.setNode(String(i), { ...BOX }));
  const edges = picture.hops.flatMap((hop, i) => {
    const [v, w] = [ids.get(hop.from), ids.get(hop.to)];
    if (v === undefined || w === undefined) return [];
    const label = labels[i] ?? '';
    graph.setEdge(v, w, label ? { width: 70, height: 18, labelpos: 'c' } : {}, String(i));
    return [{ v, w, name: String(i), label, kind: hop.kind }];
  });
  dagre.layout(graph);
  const { width = 0, height = 0 } = graph.graph();
  return {
    width,
    height,
    corners: picture.steps.map((_, i) => {
      const { x, y } = graph.node(String(i));
      return { left: x - BOX.width / 2, top: y - BOX.height / 2 };
    }),
    hops: edges.map(({ v, w, name, label, kind }) => {
      const { points, x, y } = graph.edge(v, w, name) as { points: Point[] } & Partial<Point>;
      return { kind, label, path: path(points), middle: { left: x, top: y } };
    }),
  };
}
