import { number, size } from '../core/format';
import { t, word } from '../core/language';
import { useQuery } from '../core/query';
import { changedLink, useParams } from '../core/route';
import type { Delivery } from '../core/types';
import { ActionButton } from '../parts/actions';
import { Badge, Card, Empty, ParamBox, Pending, Tabs } from '../parts/basics';
import { JobCell, Records, useLimit } from '../parts/records';

const MOST_FILES = 3;
const MOST_ARRIVING = 50;

function Files({ files }: { files: Delivery['files'] }) {
  return (
    <>
      {files.slice(0, MOST_FILES).map((file) => (
        <div key={file.name}>
          {file.name}{' '}
          <span class="quiet tight">
            {[
              file.bytes !== null && size(file.bytes),
              file.records !== null && t('{n} {n:record|records}', { n: file.records }),
            ]
              .filter(Boolean)
              .join(' · ')}
          </span>
        </div>
      ))}
      {files.length > MOST_FILES && <div class="quiet">{t('and {n} more', { n: files.length - MOST_FILES })}</div>}
    </>
  );
}

function DeliveryRow({ row }: { row: Delivery }) {
  return (
    <tr>
      <td class="tight quiet">{row.received}</td>
      <td title={row.control}>
        <b>{row.source}</b>
      </td>
      <td class="tight">{row.date}</td>
      <JobCell row={row} />
      <td class="prose">
        <Files files={row.files} />
      </td>
      <td class="prose" title={row.folder ?? t('Its files have been cleaned away.')}>
        <Badge tone={row.set_aside ? 'warn' : 'good'}>{word(row.set_aside?.replace('fail/', '') ?? 'accepted')}</Badge>{' '}
        {row.set_aside && row.reason}
      </td>
      <td class="tight">
        {row.set_aside && row.folder && <ActionButton name="accept" delivery={String(row.id)} title={row.control} />}
      </td>
    </tr>
  );
}

export function DeliveriesView() {
  const { source, show, on_date: date } = useParams();
  const limit = useLimit();
  const arriving = useQuery('arriving', {}, 2000).data ?? [];
  const query = useQuery('deliveries', {
    source: source?.trim(),
    date,
    set_aside: show === 'set_aside',
    limit: limit.value,
  });
  return (
    <>
      <div class="toolbar">
        <Tabs
          name="show"
          tabs={[
            ['all', t('All')],
            ['set_aside', t('Set aside')],
          ]}
        />
        <ParamBox name="source" label={t('A source’s whole name')} />
        {date && (
          <a class="button" href={changedLink({ on_date: undefined })} title={t('Clear the filters')}>
            {date} ✕
          </a>
        )}
      </div>
      <div class="page">
        {arriving.length > 0 && (
          <Card title={t('Still arriving')} count={arriving.length}>
            <Records
              heads={[t('Control file'), t('Source'), t('Business date'), t('Waits because')]}
              rows={arriving.slice(0, MOST_ARRIVING)}
            >
              {(row) => (
                <tr key={row.control}>
                  <td>{row.control}</td>
                  <td>
                    <b>{row.source}</b>
                  </td>
                  <td class="tight">{row.date}</td>
                  <td class="prose">{row.reason}</td>
                </tr>
              )}
            </Records>
            {arriving.length > MOST_ARRIVING && (
              <footer class="quiet">+{number(arriving.length - MOST_ARRIVING)}</footer>
            )}
          </Card>
        )}
        {!query.data ? (
          <Pending query={query} />
        ) : query.data.length > 0 ? (
          <section class="card">
            <Records
              heads={[t('Received'), t('Source'), t('Business date'), t('Job'), t('Files'), t('Outcome'), '']}
              rows={query.data}
              limit={limit}
            >
              {(row) => <DeliveryRow key={row.id} row={row} />}
            </Records>
          </section>
        ) : show === 'set_aside' ? (
          <Empty title={t('Nothing is set aside')}>
            {t('A delivery that is unknown, corrupt, a duplicate or not due appears here with the reason.')}
          </Empty>
        ) : (
          <Empty title={t('No deliveries')}>
            {t('Senders put data files and then a control file into DATA/receive. To try it:')}{' '}
            <code>etlctl send SOURCE FILE --date DATE</code>
          </Empty>
        )}
      </div>
    </>
  );
}
