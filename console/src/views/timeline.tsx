import { useLayoutEffect, useRef } from 'preact/hooks';
import { duration } from '../core/format';
import { t } from '../core/language';
import { useQuery } from '../core/query';
import { changedLink, runLink, useParams } from '../core/route';
import type { Bar, Timeline } from '../core/types';
import { Empty, Mark, ParamBox, Pending, StateFilter, Tabs } from '../parts/basics';
import { DatePicker } from '../parts/date_picker';
import { Rows, usePaging, type Paging } from '../parts/rows';

const ROWS_BEFORE_NOW = 8;

type Axis = NonNullable<Timeline['axis']>;

function share(axis: Axis, at: number): number {
  return Math.max(0, Math.min(100, (100 * (at - axis.from)) / (axis.to - axis.from)));
}

function summary(bar: Bar): string {
  return [
    `${bar.job}: ${bar.start_text} – ${bar.finish_text}`,
    `${t('waiting')}: ${duration(bar.queued - bar.waiting)}`,
    `${t('queued')}: ${duration(Math.max(0, (bar.failure ?? bar).start - bar.queued))}`,
    `${t('running')}: ${duration(bar.finish - bar.start)}`,
  ].join('\n');
}

function Track({ bar, axis, now }: { bar: Bar; axis: Axis; now: number }) {
  const piece = (kind: string, from: number, to: number) => (
    <i class={kind} style={{ left: `${share(axis, from)}%`, width: `${share(axis, to) - share(axis, from)}%` }} />
  );
  const ended = bar.look === 'done' || bar.look === 'stale';
  return (
    <span class="track">
      {piece('wait', bar.waiting, bar.queued)}
      {piece('queue', bar.queued, (bar.failure ?? bar).start)}
      {bar.failure && piece('bar failed', bar.failure.start, bar.failure.finish)}
      {piece(`bar ${bar.look}${ended ? '' : ' predicted'}`, bar.start, bar.finish)}
      {bar.look === 'running' && piece('bar running', bar.start, now)}
      {bar.deadline !== undefined &&
        bar.deadline <= axis.to &&
        piece(`due${bar.finish > bar.deadline ? ' passed' : ''}`, bar.deadline, bar.deadline)}
      {bar.finish > bar.start && (
        <small style={{ left: `${share(axis, bar.finish)}%` }}>{duration(bar.finish - bar.start)}</small>
      )}
    </span>
  );
}

interface ChartProps {
  timeline: Timeline;
  axis: Axis;
  paging: Paging;
  selection: string;
}

function Chart({ timeline, axis, paging, selection }: ChartProps) {
  const chosen = useParams().run;
  // It opens where the work now is.
  const sheet = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    sheet.current?.scrollTo({ top: (timeline.first_unfinished - ROWS_BEFORE_NOW) * paging.rowHeight });
  }, [selection]);
  const at = (instant: number) => ({ left: `${share(axis, instant)}%` });
  const [from, to] = axis.step < 60_000 ? [11, 19] : axis.step < 6 * 3_600_000 ? [11, 16] : [5, 16];
  const showsNow = timeline.now >= axis.from && timeline.now <= axis.to;
  return (
    <div class="sheet card" ref={sheet} onScroll={paging.onScroll}>
      <div class="row head">
        <span class="name quiet">{t('{n} {n:run|runs}', { n: timeline.total })}</span>
        <span class="track">
          {axis.ticks.map((tick) => (
            <time key={tick.at} style={at(tick.at)}>
              {tick.text.slice(from, to)}
            </time>
          ))}
          {axis.deadlines.map((each) => (
            <b key={each.at} class="flag deadline" style={at(each.at)} title={t('Deadline')}>
              {each.text.slice(11, 16)}
            </b>
          ))}
          {showsNow && (
            <b class="flag now" style={at(timeline.now)}>
              {t('now')}
            </b>
          )}
        </span>
      </div>
      <Rows paging={paging} page={timeline}>
        <div class="rules">
          {axis.ticks.map((tick) => (
            <i key={tick.at} style={at(tick.at)} />
          ))}
          {axis.deadlines.map((each) => (
            <i key={each.at} class="deadline" style={at(each.at)} />
          ))}
          {showsNow && <i class="now" style={at(timeline.now)} />}
        </div>
        {timeline.rows.map((bar) => (
          <a
            key={bar.job}
            class={`row${bar.critical ? ' critical' : ''}${bar.job === chosen ? ' chosen' : ''}`}
            href={runLink(bar.job, bar.date)}
            title={summary(bar)}
          >
            <span class="name">
              <Mark look={bar.look} /> {bar.job}
            </span>
            <Track bar={bar} axis={axis} now={timeline.now} />
          </a>
        ))}
      </Rows>
    </div>
  );
}

export function TimelineView() {
  const { date, filter, state, critical } = useParams();
  const paging = usePaging(24);
  const query = useQuery('console timeline', { date, filter, state, critical: critical === '1', ...paging.args }, 5000);
  const timeline = query.data;
  const last = timeline?.last;
  const selection = useRef('');
  if (query.current) selection.current = JSON.stringify([timeline?.date, filter, state, critical]);
  return (
    <>
      <div class="toolbar">
        <DatePicker date={timeline?.date} />
        <ParamBox name="filter" label={t('Filter by name')} />
        <StateFilter />
        <Tabs
          name="critical"
          tabs={[
            ['0', t('All runs')],
            ['1', t('Critical path')],
          ]}
        />
        <span class="grow" />
        {last && (
          <span title={last.job}>
            <span class="quiet">
              {last.look === 'done' || last.look === 'stale' ? t('Finished at') : t('Predicted finish')}
            </span>{' '}
            <b>{last.finish_text.slice(5, 16)}</b>
          </span>
        )}
      </div>
      {!timeline ? (
        <Pending query={query} />
      ) : timeline.axis ? (
        <Chart timeline={timeline} axis={timeline.axis} paging={paging} selection={selection.current} />
      ) : last ? (
        <Empty title={t('No job matches')}>
          <a href={changedLink({ filter: '', state: '', critical: '' })}>{t('Clear the filters')}</a>
        </Empty>
      ) : (
        <Empty title={t('Nothing to draw')}>
          {t('No run of this date has a recorded time, and none is expected.')}
        </Empty>
      )}
      <div class="legend">
        <span>
          <i class="sample wait" />
          {t('waiting for upstream jobs')}
        </span>
        <span>
          <i class="sample queue" />
          {t('queued for its turn, time or a slot')}
        </span>
        <span>
          <i class="sample bar done" />
          {t('done')}
        </span>
        <span>
          <i class="sample bar running" />
          {t('running')}
        </span>
        <span>
          <i class="sample bar predicted expected" />
          {t('predicted')}
        </span>
        <span class="critical">
          <i class="sample bar done" />
          {t('Critical path')}
        </span>
        <span>
          <i class="sample due" />
          {t('Deadline')}
        </span>
      </div>
    </>
  );
}
