import type { ComponentType } from 'preact';
import { useEffect } from 'preact/hooks';
import { connected, request, session } from './core/api';
import { t, word, type Phrase } from './core/language';
import { useQuery } from './core/query';
import { closeRunLink, go, route, runLink, viewLink } from './core/route';
import { useSignal } from './core/signal';
import type { Health, Session } from './core/types';
import { Empty } from './parts/basics';
import { closeDialog, Dialog, Overlays, showDialog } from './parts/dialog';
import { findJob } from './parts/finder';
import { onKey } from './parts/keys';
import { lazy } from './parts/lazy';
import { RunPanel } from './run/panel';
import { LanguageButton } from './sign_in';
import { AuditView } from './views/audit';
import { DeliveriesView } from './views/deliveries';
import { EventsView } from './views/events';
import { GridView } from './views/grid';
import { JobsView } from './views/jobs';
import { OverviewView } from './views/overview';
import { TimelineView } from './views/timeline';

interface View {
  name: string;
  label: Phrase;
  Component: ComponentType;
  count?: 'set_aside' | 'open_events';
}

const MENU: View[] = [
  { name: 'overview', label: 'Overview', Component: OverviewView },
  { name: 'grid', label: 'Grid', Component: GridView },
  { name: 'graph', label: 'Graph', Component: lazy(async () => (await import('./views/graph')).GraphView) },
  { name: 'timeline', label: 'Timeline', Component: TimelineView },
  { name: 'deliveries', label: 'Deliveries', Component: DeliveriesView, count: 'set_aside' },
  { name: 'events', label: 'Events', Component: EventsView, count: 'open_events' },
  { name: 'jobs', label: 'Jobs', Component: JobsView },
  { name: 'audit', label: 'Audit', Component: AuditView },
  { name: 'lineage', label: 'Lineage', Component: lazy(async () => (await import('./lineage/view')).LineageView) },
];
const EDITOR: View = {
  name: 'edit',
  label: 'Definition',
  Component: lazy(async () => (await import('./edit/editor')).EditorView),
};

const KEYS: [string, Phrase][] = [
  ['1 – 9', 'Go to a view'],
  ['/', 'Find a job'],
  ['[  ]', 'Previous or next date'],
  ['t', 'The current date'],
  ['↑ ↓ ← →  Enter', 'Move in the grid, and open a run'],
  ['Esc', 'Close the run or dialog'],
  ['?', 'Keyboard shortcuts'],
];

const WHEN_DOWN: Record<string, Phrase | undefined> = {
  etlmaster: 'etlmaster is down: nothing starts until it is back. Running jobs go on.',
  etlrecv: 'etlrecv is down: deliveries wait in receive.',
  etlclean: 'etlclean is down: old files and history are not removed.',
};

function showKeys() {
  showDialog(
    <Dialog title={t('Keyboard shortcuts')}>
      <dl class="facts">
        {KEYS.map(([keys, what]) => (
          <>
            <dt>
              <kbd>{keys}</kbd>
            </dt>
            <dd>{t(what)}</dd>
          </>
        ))}
      </dl>
      <footer>
        <button onClick={closeDialog}>{t('Close')}</button>
      </footer>
    </Dialog>,
  );
}

function openJob() {
  findJob((job) => go(runLink(job, route.value.params.date ?? '')));
}

function Alarms({ health }: { health: Health | undefined }) {
  if (!useSignal(connected))
    return (
      <div class="alarm" role="alert">
        {t('The connection is lost. What you see may be out of date.')}
      </div>
    );
  return (
    <>
      {Object.entries(health?.daemons ?? {}).map(
        ([name, up]) =>
          !up &&
          WHEN_DOWN[name] && (
            <div key={name} class="alarm" role="alert">
              {t(WHEN_DOWN[name])}
            </div>
          ),
      )}
    </>
  );
}

export function Shell({ user }: { user: Session }) {
  const { view: name, params } = useSignal(route);
  const health = useQuery('console health', {}, 3000).data;
  const view = [...MENU, EDITOR].find((each) => each.name === name);
  useEffect(
    () =>
      onKey({
        ...Object.fromEntries(MENU.map((each, i) => [i + 1, () => go(viewLink(each.name))])),
        '/': openJob,
        '?': showKeys,
        Escape: () => go(closeRunLink()),
      }),
    [],
  );
  useEffect(() => closeDialog, []);
  document.title = [params.run, view && t(view.label), 'etlauto'].filter(Boolean).join(' · ');
  const daemons = Object.entries(health?.daemons ?? {});
  const signOut = () => {
    void request('DELETE', 'session').then(() => session.set(null));
  };
  return (
    <>
      <header class="top">
        <a class="brand" href="#/overview">
          <img src="icon.svg" alt="" />
          etlauto
        </a>
        <nav>
          {MENU.map((each) => {
            const count = each.count && health ? health[each.count] : 0;
            return (
              <a
                key={each.name}
                href={viewLink(each.name)}
                aria-current={each.name === (view === EDITOR ? 'jobs' : name)}
              >
                {t(each.label)}
                {count > 0 && <span class="count">{count > 99 ? '99+' : count}</span>}
              </a>
            );
          })}
        </nav>
        <button class="search" onClick={openJob}>
          {t('Find a job')}
          <kbd>/</kbd>
        </button>
        <span class="daemons">
          {daemons.map(([daemon, up]) => (
            <i
              key={daemon}
              class={up ? 'up' : 'down'}
              role="img"
              aria-label={`${daemon}: ${t(up ? 'running' : 'down')}`}
              title={`${daemon}: ${t(up ? 'running' : 'down')}`}
            />
          ))}
          <time title={health?.now}>{health?.now.slice(11, 16)}</time>
        </span>
        <LanguageButton />
        <button class="flat" aria-label={t('Keyboard shortcuts')} onClick={showKeys}>
          ?
        </button>
        <span class="user cut" title={[word(user.role), ...user.systems].join(' ')}>
          {user.name}
        </span>
        <button class="flat" onClick={signOut}>
          {t('Sign out')}
        </button>
      </header>
      <Alarms health={health} />
      <div class={`workspace${params.run && params.wide ? ' wide' : ''}`}>
        <main class={name}>{view ? <view.Component key={name} /> : <Empty title={t('There is no such page')} />}</main>
        {params.run && <RunPanel key={`${params.run} ${params.on ?? ''}`} job={params.run} date={params.on} />}
      </div>
      <Overlays />
    </>
  );
}
