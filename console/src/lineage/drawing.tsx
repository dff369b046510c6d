import dagre from '@dagrejs/dagre';
import { useMemo } from 'preact/hooks';
import { t, word } from '../core/language';
import { changedLink, useParams } from '../core/route';
import { Canvas, curve, placed, type Box } from '../parts/canvas';
import type { Trace, Write } from './types';

const OBJECT_WIDTH = 140;
const STEP = { width: 176, height: 40 };
const LINE = 20;
const MOST_COLUMNS = 8;

export function objectOf(column: string): string {
  return column.slice(0, column.lastIndexOf('.'));
}

export function traceLink(name: string): string {
  return changedLink({ of: name, q: undefined, step: undefined });
}

export function stepKey(write: Write): string {
  return `${write.job}#${write.step}`;
}

export function stepName(write: Write): string {
  return write.step === 0 ? t('declared') : `${write.step} ${write.name}`;
}

// Tables and files, with the steps between them.
function layOut(trace: Trace) {
  const writes = new Map(trace.writes.map((write) => [write.id, write]));
  const objects = new Map<string, Set<string>>();
  const steps = new Map<string, { write: Write; unknown: boolean }>();
  const graph = new dagre.graphlib.Graph().setGraph({
    rankdir: 'LR',
    nodesep: 18,
    ranksep: 26,
    marginx: 16,
    marginy: 16,
  });
  const add = (column: string) => {
    const object = objectOf(column);
    objects.set(object, (objects.get(object) ?? new Set<string>()).add(column));
    return `object ${object}`;
  };
  add(trace.column);
  for (const map of trace.maps) {
    const write = writes.get(map.write);
    if (!write) continue;
    const step = stepKey(write);
    steps.set(step, { write, unknown: Boolean(map.unknown) || Boolean(steps.get(step)?.unknown) });
    for (const source of map.sources) graph.setEdge(add(source), step, {});
    if (map.column) graph.setEdge(step, add(map.column), {});
  }
  for (const [name, columns] of objects)
    graph.setNode(`object ${name}`, {
      width: OBJECT_WIDTH,
      height: 32 + LINE * Math.min(columns.size, MOST_COLUMNS + 1),
    });
  for (const step of steps.keys()) graph.setNode(step, { ...STEP });
  dagre.layout(graph);
  const { width = 0, height = 0 } = graph.graph();
  const place = (node: string): Box => graph.node(node);
  const links = graph
    .edges()
    .map((edge) => ({
      class: 'link',
      path: curve(place(edge.v), graph.edge(edge).points.slice(1, -1), place(edge.w), true),
    }));
  return { width, height, objects, steps, place, links };
}

function ObjectNode({ name, columns, box, trace }: { name: string; columns: string[]; box: Box; trace: Trace }) {
  const endOf = (column: string) => trace.ends.find((end) => end.column === column);
  const look = name.startsWith('file:') ? ' file' : name === objectOf(trace.column) ? ' centre' : '';
  return (
    <div class={`node object${look}`} style={placed(box)}>
      <a class="cut" draggable={false} href={traceLink(name)} title={name}>
        <b>{name}</b>
      </a>
      {columns.slice(0, MOST_COLUMNS).map((column) => {
        const end = endOf(column);
        return (
          <a key={column} class="cut" draggable={false} href={traceLink(column)} title={column}>
            {column.endsWith('.*') ? t('its rows') : column.slice(name.length + 1)}{' '}
            {end?.field !== undefined && <small>{t('field {n}', { n: end.field })}</small>}
            {end?.kind === 'unknown' && <small class="warn">{t('source unknown')}</small>}
          </a>
        );
      })}
      {columns.length > MOST_COLUMNS && <small>{t('and {n} more', { n: columns.length - MOST_COLUMNS })}</small>}
    </div>
  );
}

export function Drawing({ trace }: { trace: Trace }) {
  const { step: chosen, run } = useParams();
  const layout = useMemo(() => layOut(trace), [JSON.stringify([trace.column, trace.maps])]);
  return (
    <Canvas layout={layout} direction="LR" focus={`${trace.column} ${run ?? ''}`} links={layout.links}>
      {[...layout.objects].map(([name, columns]) => (
        <ObjectNode key={name} name={name} columns={[...columns]} box={layout.place(`object ${name}`)} trace={trace} />
      ))}
      {[...layout.steps].map(([key, { write, unknown }]) => (
        <a
          key={key}
          class={`node step${unknown ? ' unknown' : ''}${key === chosen ? ' chosen' : ''}`}
          style={placed(layout.place(key))}
          draggable={false}
          href={changedLink({ step: key })}
          title={write.job}
        >
          <b class="cut">{write.job}</b>
          <small class="cut">
            {stepName(write)}
            {unknown ? ` · ${t('lineage unknown')}` : write.step > 0 && write.mode && ` · ${word(write.mode)}`}
          </small>
        </a>
      ))}
    </Canvas>
  );
}
