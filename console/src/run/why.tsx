import { t, type Phrase } from '../core/language';
import { runLink } from '../core/route';
import type { ChainStep, RunState } from '../core/types';
import { ActionButton } from '../parts/actions';
import { Badge, linkText, RunName } from '../parts/basics';

// What a run must pass before it starts.
const GATES: Record<string, Phrase> = {
  hold: 'Not held',
  due: 'Due',
  order: 'Its turn',
  delivery: 'Delivery',
  upstream: 'Upstream',
  staging: 'Staging',
  time: 'Time',
  room: 'Room',
};

// The master's sentence has the particulars; this says what sort of reason it is, in the reader's language.
const KINDS: Record<string, Phrase | undefined> = {
  held: 'held',
  not_due: 'not due',
  not_asked: 'runs only on request',
  clock: 'scheduled time',
  date_ahead: 'date not reached',
  order: 'earlier date first',
  missing: 'earlier date missing',
  delivery: 'delivery',
  unread: 'output not yet read',
  overwritten: 'input overwritten',
  neighbour: 'linked job running',
  back_off: 'retry',
  window: 'outside its window',
  resource: 'pool full',
  slot: 'no free slot',
  failed: 'failed',
  running: 'running',
  skipped: 'skipped',
  upstream: 'upstream',
};

const MOST_CHAINS = 5;
const SHOWN_AT_EACH_END = 3;

function Cause({ step, run, root }: { step: ChainStep; run: RunState; root: boolean }) {
  const job = `${step.system}.${step.job}`;
  const kind = KINDS[step.kind];
  const elsewhere = job !== run.job || step.date !== run.date;
  return (
    <li class={root ? 'root' : ''}>
      <span class="grow prose">
        {elsewhere ? (
          <a href={runLink(job, step.date)}>
            <b>{job}</b>
          </a>
        ) : (
          <b>{job}</b>
        )}
        {step.date !== run.date && ` (${step.date})`}{' '}
        {kind && root && <Badge tone={step.kind === 'failed' ? 'bad' : 'warn'}>{t(kind)}</Badge>}{' '}
        {step.text.replace(/^failed: /, '').replace(/^waits for(?= [A-Z0-9_]+\.)/, t('waits for'))}
      </span>
      {elsewhere && step.kind === 'failed' && <ActionButton name="rerun" job={job} date={step.date} />}
      {elsewhere && step.kind === 'held' && <ActionButton name="release" job={job} />}
    </li>
  );
}

function Chain({ chain, run }: { chain: ChainStep[]; run: RunState }) {
  const hidden = chain.length - 2 * SHOWN_AT_EACH_END;
  return (
    <ol class="chain">
      {chain.map((step, i) => {
        if (hidden < 2 || i < SHOWN_AT_EACH_END || i >= SHOWN_AT_EACH_END + hidden)
          return <Cause key={i} step={step} run={run} root={i === chain.length - 1} />;
        return (
          i === SHOWN_AT_EACH_END && (
            <li key={i} class="quiet">
              {t('and {n} more', { n: hidden })}
            </li>
          )
        );
      })}
    </ol>
  );
}

export function Why({ run }: { run: RunState }) {
  if (run.look === 'failed') return <div class="notice bad">{run.message}</div>;
  if (run.look === 'stale')
    return <div class="notice warn">{t('What it read has been redone since. Rerun it to bring it up to date.')}</div>;
  if (['done', 'skipped', 'running'].includes(run.look))
    return run.message && run.look !== 'running' ? <div class="notice">{run.message}</div> : null;

  const { more } = run.why;
  // A lack of slots is worth telling only when nothing else is in the way.
  const lasting = run.why.reasons.filter((reason) => reason.chain.at(-1)?.kind !== 'slot');
  const reasons = lasting.length > 0 ? lasting : run.why.reasons;
  // A run that does not exist yet has not been put to every test.
  const certain = run.origin !== undefined;
  const others = Math.max(0, reasons.length - MOST_CHAINS) + more;
  return (
    <section class="why">
      <h3>{t('Why it has not started')}</h3>
      <ul class="gates">
        {Object.entries(GATES).map(([gate, name]) => {
          const state = run.closed_gates.includes(gate) ? 'closed' : certain ? 'open' : 'unknown';
          return (
            <li key={name} class={state}>
              {{ closed: '✕', open: '✓', unknown: '·' }[state]} {t(name)}
            </li>
          );
        })}
      </ul>
      {reasons.slice(0, MOST_CHAINS).map((reason) => (
        <Chain key={reason.text} chain={reason.chain} run={run} />
      ))}
      {others > 0 && <p class="quiet">{t('and {n} more', { n: others })}</p>}
    </section>
  );
}

export function Upstreams({ run }: { run: RunState }) {
  const { items, total } = run.upstreams;
  return (
    <ul class="list">
      {total === 0 && <li class="quiet">{t('It follows no other job.')}</li>}
      {items.map((link, i) => (
        <li key={i}>
          <span class="grow">
            <RunName run={link} date={run.date} />
          </span>
          <span class="quiet">{linkText(link)}</span>
          <Badge tone={link.met ? 'good' : 'warn'}>{link.met ? t('satisfied') : t('not yet')}</Badge>
        </li>
      ))}
      {total > items.length && <li class="quiet">{t('and {n} more', { n: total - items.length })}</li>}
    </ul>
  );
}
