import { useState } from 'preact/hooks';
import { call, messageOf } from '../core/api';
import { number, size } from '../core/format';
import { t, word } from '../core/language';
import { useQuery } from '../core/query';
import { changedLink, runLink, viewLink } from '../core/route';
import { Badge, Pending, Problem } from '../parts/basics';
import { objectOf, stepName, traceLink } from './drawing';
import type { ColumnMap, Trace, TracedRun, Write } from './types';

async function download(job: string, format: 'html' | 'xlsx'): Promise<void> {
  const { html, xlsx } = await call('mapping', { job, format });
  const link = document.createElement('a');
  const content = html ?? Uint8Array.from(atob(xlsx ?? ''), (byte) => byte.charCodeAt(0));
  link.href = URL.createObjectURL(new Blob([content], { type: 'application/octet-stream' }));
  link.download = `${job}.${format}`;
  link.click();
  URL.revokeObjectURL(link.href);
}

function RunLine({ run, step }: { run: TracedRun; step: number }) {
  if (run.attempt === undefined)
    return <div class="quiet">{t('No run of {date} is on record.', { date: run.date })}</div>;
  const counts = run.steps
    .filter((each) => step === 0 || each.number === step)
    .flatMap((each) => Object.entries(each.counts ?? {}));
  return (
    <div class="line">
      <a class="run" href={runLink(run.job, run.date)}>
        {t('The run of {date}', { date: run.date })}
      </a>
      <Badge tone={run.outcome === 'done' ? 'good' : 'warn'}>{word(run.outcome)}</Badge>
      {counts.map(
        ([name, count], i) =>
          count > 0 && (
            <span key={i} class="tight">
              <b>{number(count)}</b> <span class="quiet">{word(name)}</span>
            </span>
          ),
      )}
      {run.delivery?.files.map((file) => (
        <a
          key={file.name}
          class="delivered"
          href={viewLink('deliveries', { source: run.delivery?.source, on_date: run.date })}
          title={run.delivery?.folder}
        >
          {t('Delivered file')} <b>{file.name}</b> <small>{size(file.bytes)}</small>
        </a>
      ))}
    </div>
  );
}

function MapRow({ map, traced }: { map: ColumnMap; traced: boolean }) {
  const name = (column: string) => (
    <div key={column}>
      <a href={traceLink(column)}>
        {column.endsWith('.*') ? t('the rows of {table}', { table: objectOf(column) }) : column}
      </a>
    </div>
  );
  return (
    <tr class={traced ? 'traced' : ''}>
      <td>{map.column && name(map.column)}</td>
      <td>
        {map.sources.map(name)}
        {map.sources.length === 0 && !map.unknown && <span class="quiet">{t('a constant')}</span>}
      </td>
      <td class="prose">
        {map.decides_rows ? (
          <span class="quiet">{t('These decide which rows there are.')}</span>
        ) : (
          <code>{map.expression}</code>
        )}
        {map.via?.map((each) => (
          <div key={each}>
            <span class="quiet">{t('via')}</span> <code>{each}</code>
          </div>
        ))}
        {map.lookups?.map((each) => (
          <div key={each}>
            <span class="quiet">{t('looked up in')}</span> <code>{each}</code>
          </div>
        ))}
        {map.unknown && <Unknown reason={map.unknown} />}
      </td>
    </tr>
  );
}

function Unknown({ reason }: { reason: string }) {
  return (
    <div>
      <Badge tone="warn">{t('lineage unknown')}</Badge> {reason}
    </div>
  );
}

function WriteRows({ write, trace }: { write: Write & { reads: string[]; maps: ColumnMap[] }; trace: Trace }) {
  const traced = new Set(trace.maps.filter((map) => map.write === write.id).map((map) => map.column));
  const rules = [
    [t('Filter'), write.filters],
    [t('Join'), write.joins],
    [t('Grouping'), write.groups],
  ] as const;
  return (
    <tbody>
      <tr class="write">
        <td colSpan={3} class="prose">
          <Badge tone="plain">{word(write.mode || 'read')}</Badge> <b>{write.target ?? write.reads.join(', ')}</b>
          {rules.map(
            ([label, texts]) =>
              texts && (
                <span key={label} class="rule">
                  <span class="quiet">{label}</span> <code>{texts.join('; ')}</code>
                </span>
              ),
          )}
          {write.unknown && <Unknown reason={write.unknown} />}
        </td>
      </tr>
      {write.maps.map((map, i) => (
        <MapRow key={i} map={map} traced={traced.has(map.column)} />
      ))}
    </tbody>
  );
}

export function StepMaps({ write, trace }: { write: Write; trace: Trace }) {
  const query = useQuery('console maps', { job: write.job, write: write.id });
  const [problem, setProblem] = useState('');
  const save = (format: 'html' | 'xlsx') => () => {
    download(write.job, format).catch((error: unknown) => setProblem(messageOf(error)));
  };
  return (
    <section class="card maps" aria-label={t('Column maps')}>
      <header>
        <h2>{write.job}</h2>
        <span class="quiet">{stepName(write)}</span>
        <span class="grow" />
        <span class="quiet">{t('Mapping document')}</span>
        <button onClick={save('html')}>HTML</button>
        <button onClick={save('xlsx')}>Excel</button>
        <a class="button flat" href={changedLink({ step: undefined })} aria-label={t('Close')}>
          ✕
        </a>
      </header>
      {problem && <Problem>{problem}</Problem>}
      <div class="scrolled">
        <div class="behind">
          {trace.runs
            ?.filter((run) => run.job === write.job)
            .map((run, i) => (
              <RunLine key={i} run={run} step={write.step} />
            ))}
        </div>
        {query.data ? (
          <table>
            <thead>
              <tr>
                <th>{t('Column')}</th>
                <th>{t('Comes from')}</th>
                <th>{t('Rule')}</th>
              </tr>
            </thead>
            {query.data.map((each) => (
              <WriteRows key={each.id} write={each} trace={trace} />
            ))}
          </table>
        ) : (
          <Pending query={query} />
        )}
      </div>
    </section>
  );
}
