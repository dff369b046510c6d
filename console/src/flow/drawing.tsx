import { useMemo, useState } from 'preact/hooks';
import { duration, number } from '../core/format';
import { t, word } from '../core/language';
import { Mark } from '../parts/basics';
import { BOX, layOut } from './layout';
import { nested, type FlowHop, type FlowStep, type Picture } from './picture';

// A shorter time says nothing of speed.
const LEAST_SECONDS = 0.01;

function hopLabel(hop: FlowHop): string {
  if (hop.kind === 'true') return t('if true');
  if (hop.kind === 'false') return t('if false');
  return hop.kind === 'errors' ? t('error rows') : (hop.output ?? '');
}

function Rows({ step }: { step: FlowStep }) {
  const seconds = step.seconds ?? 0;
  const most = Math.max(step.in ?? 0, step.out ?? 0);
  return (
    <>
      <span class="flow-counts cut">
        <b>{number(step.in ?? 0)}</b> <span class="quiet">→</span> <b>{number(step.out ?? 0)}</b>
      </span>
      <span class="flow-notes">
        <small class="quiet cut grow">
          {step.kind}
          {most > 0 && seconds >= LEAST_SECONDS && ` · ${t('{n} rows/s', { n: Math.round(most / seconds) })}`}
        </small>
        {!!step.rejected && (
          <small class="badge warn">
            {number(step.rejected)} {word('rejected')}
          </small>
        )}
      </span>
    </>
  );
}

function Runs({ step, open }: { step: FlowStep; open: () => void }) {
  const facts = [
    !step.runs && t('not run'),
    (step.runs ?? 0) > 1 && t('{n} {n:time|times}', { n: step.runs ?? 0 }),
    !!step.seconds && duration(step.seconds * 1000),
    step.state === 'done' && step.result === false && t('result false'),
  ];
  return (
    <>
      <span class="flow-counts cut">{facts.filter(Boolean).join(' · ')}</span>
      <span class="flow-notes">
        <small class="quiet cut grow">{step.kind}</small>
        {step.inner && <button onClick={open}>{t('Look inside')}</button>}
      </span>
    </>
  );
}

function Chart({ picture, live, across, open }: Props & { open: (step: string) => void }) {
  const labels = picture.hops.map(hopLabel);
  // Counts alone move nothing.
  const shape = JSON.stringify([across, picture.steps.map((step) => step.name), picture.hops, labels]);
  const layout = useMemo(() => layOut(picture, labels, across), [shape]);
  return (
    <div class="drawing flow-chart" style={{ width: layout.width, height: layout.height }}>
      <svg width={layout.width} height={layout.height} aria-hidden="true">
        <marker id="flow-arrow" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="5" markerHeight="5" orient="auto">
          <path d="M0 0L8 4L0 8z" />
        </marker>
        {layout.hops.map((hop, i) => (
          <path key={i} class={`link flow-${hop.kind}`} marker-end="url(#flow-arrow)" d={hop.path} />
        ))}
      </svg>
      {layout.hops.map(
        (hop, i) =>
          hop.label && (
            <span key={i} class="label cut" title={hop.label} style={hop.middle}>
              {hop.label}
            </span>
          ),
      )}
      {picture.steps.map((step, i) => {
        // What was under way when the run ended never finished.
        const look = step.state === 'waiting' ? 'expected' : step.state === 'running' && !live ? 'skipped' : step.state;
        const counts = Object.entries(step.counts ?? {}).map(([name, count]) => `${number(count)} ${word(name)}`);
        return (
          <div
            key={i}
            class={`node flow-step ${look}`}
            style={{ ...BOX, ...layout.corners[i] }}
            title={[step.name, ...counts, step.error].filter(Boolean).join('\n')}
          >
            <Mark look={look} />
            <b class="cut">{step.name}</b>
            {picture.job ? <Runs step={step} open={() => open(step.name)} /> : <Rows step={step} />}
          </div>
        );
      })}
    </div>
  );
}

interface Props {
  picture: Picture;
  live: boolean;
  across: boolean;
}

export function FlowDrawing({ picture, live, across }: Props) {
  const [path, setPath] = useState<string[]>([]);
  const pictures = nested(picture, path);
  const shown = pictures.at(-1) ?? picture;
  return (
    <figure class="flow">
      <figcaption class="line">
        {pictures.slice(0, -1).map((outer, i) => (
          <button key={i} class="flat" onClick={() => setPath(path.slice(0, i))}>
            {outer.name} ›
          </button>
        ))}
        <b class="cut">{shown.name}</b>
        {shown.seconds !== undefined && <span class="quiet tight">{duration(shown.seconds * 1000)}</span>}
        <span class="grow" />
        {!shown.job && (
          <span class="quiet tight">
            {t('rows in')} → {t('rows out')}
          </span>
        )}
      </figcaption>
      {shown.steps.map(
        (step, i) =>
          step.error && (
            <p key={i} class={`flow-error prose${step.state === 'failed' ? ' fatal' : ''}`}>
              <b>{step.name}</b> {step.error}
            </p>
          ),
      )}
      <div class="flow-frame">
        <Chart
          picture={shown}
          live={live}
          across={across}
          open={(step) => setPath([...path.slice(0, pictures.length - 1), step])}
        />
      </div>
    </figure>
  );
}
