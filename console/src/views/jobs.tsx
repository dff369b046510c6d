import { may } from '../core/api';
import { number } from '../core/format';
import { t } from '../core/language';
import { useQuery } from '../core/query';
import { useParams, viewLink } from '../core/route';
import type { Kind } from '../core/types';
import { ActionButton } from '../parts/actions';
import { Badge, Empty, ParamBox, Pending, Tabs } from '../parts/basics';
import { Rows, usePaging } from '../parts/rows';

export function kindOf(param: string | undefined): Kind {
  return param === 'calendar' || param === 'system' ? param : 'job';
}

function NewButton({ kind }: { kind: Kind }) {
  return may('admin') && kind !== 'system' ? (
    <a class="button primary" href={viewLink('edit', { kind })}>
      {kind === 'job' ? t('New job') : t('New calendar')}
    </a>
  ) : null;
}

export function NoJobs() {
  return (
    <Empty title={t('No jobs yet')}>
      {t('Jobs are defined in JSON files and applied with:')} <code>etlctl apply FOLDER</code>
      <br />
      <br />
      <NewButton kind="job" />
    </Empty>
  );
}

export function JobsView() {
  const params = useParams();
  const kind = kindOf(params.kind);
  const paging = usePaging(38);
  const query = useQuery('console names', { kind, filter: params.filter, ...paging.args });
  const page = query.data;
  return (
    <>
      <div class="toolbar">
        <Tabs
          name="kind"
          tabs={[
            ['job', t('Jobs')],
            ['system', t('Systems')],
            ['calendar', t('Calendars')],
          ]}
        />
        <ParamBox name="filter" label={t('Name or description')} />
        {page && <span class="quiet">{number(page.total)}</span>}
        <span class="grow" />
        <NewButton kind={kind} />
      </div>
      {!page ? (
        <Pending query={query} />
      ) : page.total > 0 ? (
        <div class="sheet card" onScroll={paging.onScroll}>
          <Rows paging={paging} page={page}>
            {page.rows.map((row) => (
              <div key={row.name} class="row">
                <a class="name" href={viewLink('edit', { kind: row.kind, name: row.name })}>
                  <b>{row.name}</b>
                </a>
                <span class="grow cut">{row.description}</span>
                {row.hold && <Badge tone="warn">{t('held')}</Badge>}
                {row.edited > 0 && <Badge tone="info">{t('edited in the console')}</Badge>}
                {row.kind === 'system' && (
                  <>
                    <ActionButton name="hold" job={row.name} />
                    <ActionButton name="release" job={row.name} />
                  </>
                )}
                {row.kind === 'job' && (
                  <>
                    <a href={viewLink('graph', { job: row.name })}>{t('Graph')}</a>
                    <a href={viewLink('grid', { filter: row.name })}>{t('Grid')}</a>
                  </>
                )}
                <span class="quiet tight">{t('version {n}', { n: row.version })}</span>
              </div>
            ))}
          </Rows>
        </div>
      ) : params.filter ? (
        <Empty title={t('Nothing matches')} />
      ) : kind === 'calendar' ? (
        <Empty title={t('No calendars yet')}>
          {t('A calendar lists holidays and working days, for jobs that run on working days only.')}
        </Empty>
      ) : (
        <NoJobs />
      )}
    </>
  );
}
