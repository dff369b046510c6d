import dagre from '@dagrejs/dagre';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { duration } from '../core/format';
import { t } from '../core/language';
import { useQuery } from '../core/query';
import { changedLink, go, listOf, runLink, useParams } from '../core/route';
import type { Graph, GraphNode } from '../core/types';
import { linkText, lookName, Mark, Pending, Tabs } from '../parts/basics';
import { DatePicker } from '../parts/date_picker';
import { findJob } from '../parts/finder';
import { NoJobs } from './jobs';

const NODE = { width: 200, height: 46 };
// Smaller than this, names cannot be read; the rest is reached by dragging.
const SMALLEST_FIT = 0.55;

interface Point {
  x: number;
  y: number;
}

function layOut(graph: Graph, direction: string) {
  const layout = new dagre.graphlib.Graph({ multigraph: true }).setGraph({
    rankdir: direction,
    nodesep: 14,
    edgesep: 8,
    ranksep: 64,
    marginx: 44,
    marginy: 30,
  });
  for (const node of graph.nodes) layout.setNode(node.job, { ...NODE });
  graph.links.forEach((link, i) => {
    layout.setEdge(
      link.from,
      link.to,
      { weight: link.blocking ? 5 : 1, labelpos: 'c', ...(link.label && { width: 90, height: 18 }) },
      String(i),
    );
  });
  dagre.layout(layout);
  const { width = 0, height = 0 } = layout.graph();
  return {
    width,
    height,
    place: (job: string): Point => layout.node(job),
    route: (i: number, from: string, to: string) => layout.edge(from, to, String(i)).points,
  };
}

// From the middle of one node's side to the other's, through the layout's waypoints, in S-curves along the flow.
function curve(from: Point, through: Point[], to: Point, across: boolean): string {
  const sign = Math.sign(across ? to.x - from.x : to.y - from.y);
  const side = (node: Point, way: number) =>
    across ? { x: node.x + (way * NODE.width) / 2, y: node.y } : { x: node.x, y: node.y + (way * NODE.height) / 2 };
  let last = side(from, sign);
  let path = `M${last.x} ${last.y}`;
  for (const next of [...(through.length > 1 ? through : []), side(to, -sign)]) {
    const middle = { x: (last.x + next.x) / 2, y: (last.y + next.y) / 2 };
    path += across ? `C${middle.x} ${last.y} ${middle.x} ${next.y}` : `C${last.x} ${middle.y} ${next.x} ${middle.y}`;
    path += ` ${next.x} ${next.y}`;
    last = next;
  }
  return path;
}

function centreLink(job: string): string {
  return changedLink({ job, expand: undefined });
}

function Node({ node, at, graph }: { node: GraphNode; at: Point; graph: Graph }) {
  const params = useParams();
  const more = (side: '<' | '>', count: number, label: string) =>
    count > 0 && (
      <a
        class={`more ${side === '<' ? 'above' : 'below'}`}
        title={label}
        aria-label={label}
        href={
          graph.full
            ? centreLink(node.job)
            : changedLink({ job: graph.job, expand: [...listOf(params.expand), side + node.job].join(',') })
        }
      >
        +{count}
      </a>
    );
  return (
    <div
      class={`node ${node.look}${node.job === graph.job ? ' centre' : ''}${node.job === params.run ? ' chosen' : ''}${node.virtual ? ' virtual' : ''}`}
      style={{ ...NODE, left: at.x - NODE.width / 2, top: at.y - NODE.height / 2 }}
    >
      <a
        class="body"
        draggable={false}
        href={runLink(node.job, node.date)}
        title={node.job}
        onDblClick={() => go(centreLink(node.job))}
      >
        <Mark look={node.look} />
        <b class="cut">{node.job}</b>
        <small>
          {lookName(node.look)}
          {node.millis !== undefined && ` · ${duration(node.millis)}`}
        </small>
      </a>
      {more('<', node.more_above, t('Show more upstream jobs'))}
      {more('>', node.more_below, t('Show more dependants'))}
    </div>
  );
}

function Drawing({ graph, direction }: { graph: Graph; direction: string }) {
  // A change of state alone moves nothing.
  const shape = JSON.stringify([
    direction,
    graph.nodes.map((node) => node.job),
    graph.links.map((link) => [link.from, link.to, link.label]),
  ]);
  const layout = useMemo(() => layOut(graph, direction), [shape]);
  const frame = useRef<HTMLDivElement>(null);
  const [zoom, setZoom] = useState(1);
  const fit = (least: number) => {
    const { offsetWidth = 1, offsetHeight = 1 } = frame.current ?? {};
    setZoom(Math.max(least, Math.min(1.2, (offsetWidth - 2) / layout.width, (offsetHeight - 2) / layout.height)));
  };
  const besideRun = useParams().run !== undefined;
  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => fit(SMALLEST_FIT));
    if (frame.current) observer.observe(frame.current, { box: 'border-box' });
    return () => observer.disconnect();
  }, [layout]);
  useLayoutEffect(() => {
    (frame.current?.querySelector('.chosen') ?? frame.current?.querySelector('.centre'))?.scrollIntoView({
      block: 'center',
      inline: 'center',
    });
  }, [zoom, graph.job, direction, besideRun]);

  const links = graph.links
    .map((link, i) => ({ ...link, through: layout.route(i, link.from, link.to).slice(1, -1) }))
    .sort((a, b) => Number(a.blocking) - Number(b.blocking));
  return (
    <div class="canvas card">
      <div
        class="frame"
        ref={frame}
        onPointerMove={(event) => {
          if (event.buttons === 1) event.currentTarget.scrollBy(-event.movementX, -event.movementY);
        }}
      >
        <div class="extent" style={{ width: layout.width * zoom, height: layout.height * zoom }}>
          <div
            class={`drawing ${direction}`}
            style={{ width: layout.width, height: layout.height, transform: `scale(${zoom})` }}
          >
            <svg width={layout.width} height={layout.height} aria-hidden="true">
              <marker
                id="arrow"
                viewBox="0 0 8 8"
                refX="8"
                refY="4"
                markerWidth="8"
                markerHeight="8"
                markerUnits="userSpaceOnUse"
                orient="auto"
              >
                <path d="M0 0L8 4L0 8z" />
              </marker>
              {links.map((link, i) => (
                <path
                  key={i}
                  class={`link${link.blocking ? ' blocking' : link.met ? ' met' : ''}${link.label ? ' special' : ''}`}
                  marker-end="url(#arrow)"
                  d={curve(layout.place(link.from), link.through, layout.place(link.to), direction === 'LR')}
                />
              ))}
            </svg>
            {links.map((link, i) => {
              const [from, to] = [layout.place(link.from), layout.place(link.to)];
              const at = (link.through.length > 1 && link.through[link.through.length >> 1]) || {
                x: (from.x + to.x) / 2,
                y: (from.y + to.y) / 2,
              };
              return (
                link.label && (
                  <span key={i} class="label" title={link.label} style={{ left: at.x, top: at.y }}>
                    {linkText(link)}
                  </span>
                )
              );
            })}
            {graph.nodes.map((node) => (
              <Node key={node.job} node={node} at={layout.place(node.job)} graph={graph} />
            ))}
          </div>
        </div>
      </div>
      <div class="zoom">
        <button aria-label={t('Zoom out')} onClick={() => setZoom(Math.max(0.1, zoom / 1.25))}>
          −
        </button>
        <button aria-label={t('Zoom in')} onClick={() => setZoom(Math.min(2, zoom * 1.25))}>
          +
        </button>
        <button onClick={() => fit(0)}>{t('Fit')}</button>
      </div>
    </div>
  );
}

export function GraphView() {
  const params = useParams();
  // The job that the server chose to start from stays, though states change.
  const chosen = useRef<string>();
  const query = useQuery('console graph', {
    job: params.job ?? chosen.current,
    date: params.date,
    expand: listOf(params.expand),
  });
  const graph = query.data;
  chosen.current ??= graph?.job;
  if (graph && !graph.job) return <NoJobs />;
  return (
    <>
      <div class="toolbar">
        <DatePicker date={graph?.date} />
        <button onClick={() => findJob((job) => go(centreLink(job)))}>
          <span class="quiet">{t('Around')}</span> <b>{graph?.job ?? params.job}</b> ▾
        </button>
        <span class="grow" />
        <Tabs
          name="direction"
          tabs={[
            ['LR', t('Across')],
            ['TB', t('Downwards')],
          ]}
        />
      </div>
      {graph ? (
        <Drawing graph={graph} direction={params.direction === 'TB' ? 'TB' : 'LR'} />
      ) : (
        <Pending query={query} />
      )}
      <div class="legend">
        <span>
          <i class="sample blocking" />
          {t('the chain that it waits for')}
        </span>
        <span>{t('Click a job to open its run; double-click to centre on it.')}</span>
      </div>
    </>
  );
}
