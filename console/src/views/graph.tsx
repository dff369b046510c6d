import dagre from '@dagrejs/dagre';
import { useMemo, useRef } from 'preact/hooks';
import { duration } from '../core/format';
import { t } from '../core/language';
import { useQuery } from '../core/query';
import { changedLink, go, listOf, runLink, useParams } from '../core/route';
import type { Graph, GraphNode } from '../core/types';
import { linkText, lookName, Mark, Pending, Tabs } from '../parts/basics';
import { Canvas, curve, placed, type Box } from '../parts/canvas';
import { DatePicker } from '../parts/date_picker';
import { findJob } from '../parts/finder';
import { NoJobs } from './jobs';

const NODE = { width: 200, height: 46 };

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
    place: (job: string): Box => layout.node(job),
    route: (i: number, from: string, to: string) => layout.edge(from, to, String(i)).points,
  };
}

function centreLink(job: string): string {
  return changedLink({ job, expand: undefined });
}

function Node({ node, at, graph }: { node: GraphNode; at: Box; graph: Graph }) {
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
      style={placed(at)}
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
  const besideRun = useParams().run !== undefined;
  const links = graph.links
    .map((link, i) => ({ ...link, through: layout.route(i, link.from, link.to).slice(1, -1) }))
    .sort((a, b) => Number(a.blocking) - Number(b.blocking));
  return (
    <Canvas
      layout={layout}
      direction={direction}
      focus={`${graph.job} ${String(besideRun)}`}
      links={links.map((link) => ({
        class: `link${link.blocking ? ' blocking' : link.met ? ' met' : ''}${link.label ? ' special' : ''}`,
        path: curve(layout.place(link.from), link.through, layout.place(link.to), direction === 'LR'),
      }))}
    >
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
    </Canvas>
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
