import { duration, number } from '../core/format';
import { t, word } from '../core/language';
import { changedLink } from '../core/route';
import type { RunState, Step } from '../core/types';
import { Mark } from '../parts/basics';

function Counts({ step }: { step: Step }) {
  const rank = (name: string) => (name === 'read' ? 0 : name === 'rejected' ? 2 : 1);
  const counts = Object.entries(step.counts ?? {})
    .filter(([name, count]) => count > 0 || name === 'read')
    .sort(([a], [b]) => rank(a) - rank(b));
  return (
    <>
      {counts.map(([name, count]) =>
        name === 'rejected' && step.rejects ? (
          <a key={name} class="badge warn" href={changedLink({ tab: 'rejects' })}>
            {number(count)} {word(name)}
          </a>
        ) : (
          <span key={name} class="tight">
            <b>{number(count)}</b> <span class="quiet">{word(name)}</span>
          </span>
        ),
      )}
    </>
  );
}

export function Steps({ steps, live, now }: { steps: Step[]; live: boolean; now: RunState['step_now'] }) {
  if (steps.length === 0 && !live) return null;
  return (
    <ol class="steps" aria-label={t('Steps')}>
      {steps.map((step) => (
        <li key={step.number} title={step.message}>
          <Mark look={step.outcome === 'done' ? 'done' : 'failed'} />
          <span class="grow cut">
            <span class="quiet">{step.number}</span> {step.name}
          </span>
          <Counts step={step} />
          <span class="quiet tight">{duration(step.millis)}</span>
        </li>
      ))}
      {live && (
        <li>
          <Mark look="running" />
          <span class="grow cut">
            <span class="quiet">{now?.name ? now.number : t('A step is running')}</span> {now?.name}
          </span>
          {!!now?.rows && <span class="quiet tight">{t('{n} {n:row|rows} so far', { n: now.rows })}</span>}
        </li>
      )}
    </ol>
  );
}
