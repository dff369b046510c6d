// One run, beside whichever view it was opened from.

import { useEffect, useState } from 'preact/hooks';
import { duration } from '../core/format';
import { t, word } from '../core/language';
import { useQuery } from '../core/query';
import { changedLink, closeRunLink, replace, useParams, viewLink } from '../core/route';
import type { Attempt, Look, RunState } from '../core/types';
import { Flows, flowsOf } from '../flow/flows';
import { ActionButton, type ActionName } from '../parts/actions';
import { lookName, Mark, Pending, Tabs } from '../parts/basics';
import { EventKind } from '../views/events';
import { Log } from './log';
import { Rejects } from './rejects';
import { Steps } from './steps';
import { Upstreams, Why } from './why';

// The first is the likeliest.
const ACTIONS: Record<Look, ActionName[]> = {
  none: ['run', 'backfill'],
  skipped: ['run', 'backfill'],
  done: ['rerun', 'backfill'],
  stale: ['rerun', 'backfill'],
  expected: ['run', 'skip', 'markDone', 'backfill'],
  waiting: ['run', 'skip', 'markDone', 'backfill'],
  missing: ['skip', 'markDone', 'run'],
  held: ['skip', 'markDone'],
  running: ['kill'],
  failed: ['rerun', 'skip', 'markDone', 'backfill'],
};

function Facts({ run, attempt }: { run: RunState; attempt: Attempt | undefined }) {
  const millis = attempt && (attempt.millis ?? run.elapsed);
  const facts = [
    [t('Started'), attempt?.started],
    [t('Duration'), millis !== undefined && duration(millis)],
    [t('Usually'), run.typical > 0 && duration(run.typical)],
    [run.look === 'running' ? t('Predicted finish') : t('Earliest finish'), run.predicted?.slice(0, 16)],
    [t('Deadline'), run.deadline?.slice(0, 16)],
    [t('Created by'), run.origin && `${word(run.origin)}${run.forced ? `, ${t('forced')}` : ''}`],
  ];
  return (
    <dl class="figures">
      {facts.map(
        ([name, value]) =>
          value && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

function Events({ job, date }: { job: string; date: string }) {
  const query = useQuery('events', { job, date, limit: 100 });
  if (!query.data) return <Pending query={query} />;
  return (
    <ul class="list">
      {query.data.length === 0 && <li class="quiet">{t('No events yet')}</li>}
      {query.data.map((event) => (
        <li key={event.id}>
          <span class="quiet tight">{event.at.slice(5)}</span>
          <EventKind event={event} />
          <span class="prose grow">{event.message}</span>
        </li>
      ))}
    </ul>
  );
}

function AttemptPicker({ attempts, chosen }: { attempts: Attempt[]; chosen: Attempt }) {
  return (
    <select
      aria-label={t('Attempt')}
      value={chosen.attempt}
      onChange={(event) => replace(changedLink({ attempt: event.currentTarget.value }))}
    >
      {attempts.map((each) => (
        <option key={each.attempt} value={each.attempt}>
          {t('Attempt')} {each.attempt} · {word(each.outcome)}
        </option>
      ))}
    </select>
  );
}

export function RunPanel({ job, date: asked }: { job: string; date: string | undefined }) {
  const params = useParams();
  const [flowing, setFlowing] = useState(false);
  const query = useQuery('console run', { job, date: asked }, flowing ? 1000 : 3000);
  const run = query.data;
  const date = asked ?? run?.date;
  // These come from the store, so logs can be read while the master is down.
  const attempts = useQuery('history', date ? { job, date } : null).data ?? [];
  const attempt = attempts.find((each) => String(each.attempt) === params.attempt) ?? attempts.at(-1);
  const live = attempt?.outcome === 'running';
  const steps = (live ? run?.steps_so_far : attempt?.steps) ?? [];
  const now = live ? run?.step_now : undefined;
  const flows = flowsOf(steps, now);
  useEffect(() => setFlowing(now !== undefined), [now]);
  const tabs: [string, string][] = [
    ['links', t('Upstream')],
    ['events', t('Events')],
  ];
  if (steps.some((step) => step.rejects)) tabs.unshift(['rejects', t('Rejects')]);
  if (attempt) tabs.unshift(['log', t('Log')]);
  if (flows.length > 0) tabs.unshift(['flow', t('Flow')]);
  const tab = tabs.find(([name]) => name === params.tab)?.[0] ?? tabs[0]?.[0];

  return (
    <aside class="panel" aria-label={job}>
      <header>
        {run && <Mark look={run.look} />}
        <h2 class="cut" title={job}>
          {job}
        </h2>
        <span class="tight">{date}</span>
        {run && <span class={`state ${run.look}`}>{lookName(run.look)}</span>}
        <span class="grow" />
        <a class="button flat" href={changedLink({ wide: params.wide ? undefined : '1' })}>
          {params.wide ? t('Narrow') : t('Widen')}
        </a>
        <a class="button flat" href={closeRunLink()} aria-label={t('Close')}>
          ✕
        </a>
      </header>
      <div class="summary">
        {run ? (
          <>
            <div class="line">
              {[
                ...(run.hold ? ['release' as const] : []),
                ...ACTIONS[run.look],
                ...(run.hold ? [] : ['hold' as const]),
              ].map((name, i) => (
                <ActionButton
                  key={name}
                  name={name}
                  job={job}
                  date={run.date}
                  primary={i === 0 && ['failed', 'held', 'stale'].includes(run.look)}
                />
              ))}
              <span class="grow" />
              <a href={viewLink('graph', { job, date })}>{t('Graph')}</a>
              <a href={viewLink('edit', { name: job, version: attempt && String(attempt.version) })}>
                {t('Definition')}
              </a>
            </div>
            <Why run={run} />
            <Facts run={run} attempt={attempt} />
          </>
        ) : (
          <Pending query={query} />
        )}
        {attempt && <Steps steps={steps} live={live} now={now} />}
      </div>
      <div class="tab-bar">
        <Tabs name="tab" look="tabs" value={tab} tabs={tabs} />
        {attempt && attempts.length > 1 && <AttemptPicker attempts={attempts} chosen={attempt} />}
      </div>
      {date && (
        <div class="tab-body" key={attempt?.attempt}>
          {tab === 'flow' && <Flows flows={flows} across={!!params.wide} />}
          {tab === 'log' && attempt && <Log target={{ job, date, attempt: attempt.attempt }} live={live} />}
          {tab === 'rejects' &&
            attempt &&
            steps.map(
              (step) =>
                step.rejects && (
                  <Rejects key={step.number} target={{ job, date, attempt: attempt.attempt }} step={step} />
                ),
            )}
          {tab === 'links' && run && <Upstreams run={run} />}
          {tab === 'events' && <Events job={job} date={date} />}
        </div>
      )}
    </aside>
  );
}
