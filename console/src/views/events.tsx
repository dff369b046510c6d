import { useState } from 'preact/hooks';
import { call, may, messageOf, noteChange } from '../core/api';
import { t, word } from '../core/language';
import { useQuery } from '../core/query';
import { useParams } from '../core/route';
import type { Event } from '../core/types';
import { Badge, Empty, Pending, Problem, Tabs } from '../parts/basics';
import { Confirm, showDialog } from '../parts/dialog';
import { JobCell, Records, useLimit } from '../parts/records';

export function EventKind({ event }: { event: Event }) {
  return <Badge tone={{ error: 'bad', warning: 'warn' }[event.severity] ?? 'plain'}>{word(event.kind)}</Badge>;
}

// Only up to the newest one on the screen, so that none is acknowledged that came after the click.
function acknowledgeThrough(newest: Event) {
  const perform = async (reason: string) =>
    t('{n} {n:event|events} acknowledged', { n: (await call('ack', { through: newest.id, reason })).acknowledged });
  showDialog(
    <Confirm title={t('Acknowledge all')} button={t('Acknowledge all')} ready perform={perform}>
      <p class="quiet">{t('Acknowledges every warning and error up to {time}.', { time: newest.at })}</p>
    </Confirm>,
  );
}

export function EventsView() {
  const open = useParams().show !== 'all';
  const limit = useLimit();
  const [problem, setProblem] = useState('');
  const query = useQuery('events', { open, limit: limit.value });
  const newest = query.data?.at(-1);
  const acknowledge = (id: number) => {
    call('ack', { ids: [id] }).then(noteChange, (error: unknown) => setProblem(messageOf(error)));
  };
  return (
    <>
      <div class="toolbar">
        <Tabs
          name="show"
          tabs={[
            ['open', t('To acknowledge')],
            ['all', t('All')],
          ]}
        />
        <span class="grow" />
        {open && newest && may('operator') && (
          <button onClick={() => acknowledgeThrough(newest)}>{t('Acknowledge all')}</button>
        )}
      </div>
      <div class="page">
        {problem && <Problem>{problem}</Problem>}
        {!query.data ? (
          <Pending query={query} />
        ) : !newest ? (
          <Empty title={open ? t('Nothing to acknowledge') : t('No events yet')}>
            {t('Failures, late files, deliveries set aside and deadlines at risk appear here as they happen.')}
          </Empty>
        ) : (
          <section class="card">
            <Records
              heads={[t('Time'), t('Kind'), t('Job'), t('Business date'), t('Message'), '']}
              rows={query.data}
              limit={limit}
            >
              {(row) => (
                <tr key={row.id}>
                  <td class="tight quiet">{row.at}</td>
                  <td class="tight">
                    <EventKind event={row} />
                  </td>
                  <JobCell row={row} />
                  <td class="tight">{row.date}</td>
                  <td class="prose">{row.message}</td>
                  <td class="tight">
                    {row.acknowledged ? (
                      <span class="quiet" title={row.acknowledged}>
                        ✓ {row.acknowledged_by}
                      </span>
                    ) : (
                      row.severity !== 'info' &&
                      may('operator') && <button onClick={() => acknowledge(row.id)}>{t('Acknowledge')}</button>
                    )}
                  </td>
                </tr>
              )}
            </Records>
          </section>
        )}
      </div>
    </>
  );
}
