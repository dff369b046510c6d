import { t, word } from '../core/language';
import { useQuery } from '../core/query';
import { useParams } from '../core/route';
import { Empty, ParamBox, Pending, Tabs } from '../parts/basics';
import { DatePicker } from '../parts/date_picker';
import { Drawing, stepKey, traceLink } from './drawing';
import { StepMaps } from './step';

const MOST_FOUND = 200;
// More than this makes no readable drawing.
const MOST_MAPS = 300;

function Found({ text }: { text: string }) {
  const query = useQuery('catalog', { text, limit: MOST_FOUND });
  if (!query.data) return <Pending query={query} />;
  if (query.data.length === 0)
    return (
      <Empty title={t('No table or column is found')}>
        {t('Tables and files appear here once a job that uses them has run.')}
      </Empty>
    );
  return (
    <div class="page">
      <section class="card">
        <table>
          <thead>
            <tr>
              <th>{t('Name')}</th>
              <th>{t('Type')}</th>
              <th>{t('Description')}</th>
            </tr>
          </thead>
          <tbody>
            {query.data.map((row) => (
              <tr key={row.name}>
                <td class="tight">
                  <a href={traceLink(row.name)}>{row.kind === 'column' ? row.name : <b>{row.name}</b>}</a>
                </td>
                <td class="tight quiet">{row.type || word(row.kind)}</td>
                <td class="prose">{row.description}</td>
              </tr>
            ))}
          </tbody>
        </table>
        {query.data.length === MOST_FOUND && (
          <footer class="quiet">{t('There are more; type more of the name.')}</footer>
        )}
      </section>
    </div>
  );
}

// With no date in the address, it is that of the latest run of the nearest job.
function useTrace(column: string | undefined) {
  const { date, direction } = useParams();
  const asked = { column, downstream: direction === 'downstream', limit: MOST_MAPS };
  const undated = useQuery('lineage', column && !date ? asked : null);
  const job = undated.current ? undated.data?.writes[0]?.job : undefined;
  const history = useQuery('history', job ? { job, limit: 1 } : null);
  const day = date ?? (job && history.current ? history.data?.[0]?.date : undefined);
  const dated = useQuery('lineage', column && day ? { ...asked, date: day } : null);
  return date || (day && dated.current) ? dated : undated;
}

export function LineageView() {
  const { q, of, step } = useParams();
  const query = useTrace(of);
  const searching = Boolean(q) || !of;
  const trace = searching ? undefined : query.data;
  const chosen = trace?.writes.find((write) => stepKey(write) === step);
  const open = trace && (trace.direction === 'downstream' || trace.ends.some((end) => end.kind === 'unknown'));
  return (
    <>
      <div class="toolbar">
        <ParamBox name="q" label={t('Find a table or column')} />
        {trace && (
          <>
            <h2>{trace.column.replace(/\.\*$/, '')}</h2>
            <span class="quiet cut">{trace.description}</span>
            <span class="grow" />
            <DatePicker date={trace.date} />
            <Tabs
              name="direction"
              tabs={[
                ['upstream', t('Where it comes from')],
                ['downstream', t('What it affects')],
              ]}
            />
          </>
        )}
      </div>
      {searching ? <Found text={q ?? ''} /> : trace ? <Drawing trace={trace} /> : <Pending query={query} />}
      {trace && chosen && <StepMaps key={step} write={chosen} trace={trace} />}
      {trace && (
        <div class="legend">
          <span>{t('Click a step for its column maps, or a name to trace it.')}</span>
          {trace.truncated && <span class="warn">{t('Only the nearest part is drawn.')}</span>}
          {open && trace.unknown_jobs.length > 0 && (
            <span class="cut">
              {t('These jobs may be involved too, as their lineage is unknown:')}{' '}
              {trace.unknown_jobs.map((each) => each.job).join(', ')}
            </span>
          )}
        </div>
      )}
    </>
  );
}
