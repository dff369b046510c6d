import { clock, duration, number } from '../core/format';
import { t, word } from '../core/language';
import { useQuery } from '../core/query';
import { changedLink, useParams, viewLink } from '../core/route';
import type { Cause, Look, Outlook, Overview, Shortlist } from '../core/types';
import { ActionButton, type ActionName } from '../parts/actions';
import { Badge, Card, lookName, Mark, Pending, Progress, RunName, SHOWN_LOOKS } from '../parts/basics';
import { DatePicker } from '../parts/date_picker';
import { NoJobs } from './jobs';
import { caveatsOf, finished, overruns, total, verdictOf } from './verdict';

const OUTLOOK_TONES: Record<Outlook, string> = {
  met: 'good',
  on_track: 'good',
  ended_late: 'warn',
  blocked: 'warn',
  at_risk: 'bad',
  missed: 'bad',
};

const REMEDIES: Partial<Record<Look, ActionName>> = { failed: 'rerun', held: 'release', missing: 'skip' };

interface Props {
  day: Overview;
}

function More({ list }: { list: Shortlist<unknown> }) {
  return list.total > list.items.length ? (
    <li class="quiet">{t('and {n} more', { n: list.total - list.items.length })}</li>
  ) : null;
}

function Headline({ day }: Props) {
  const verdict = verdictOf(day);
  const over = finished(day.counts) === total(day.counts);
  return (
    <section class={`verdict card ${verdict.tone}`}>
      <div class="headline">
        <div class="grow">
          <h1>{verdict.title}</h1>
          <p>{verdict.detail}</p>
        </div>
        <div class="figure">
          <span>{t('Runs finished')}</span>
          <b>
            {number(finished(day.counts))}
            <small> / {number(total(day.counts))}</small>
          </b>
        </div>
        {day.finish && (
          <a class="figure" href={viewLink('timeline', { critical: '1' })} title={day.finish}>
            <span>{over ? t('Finished at') : t('Predicted finish')}</span>
            <b>
              {clock(day.finish, day.today)}
              {!over && <small> {t('in {span}', { span: duration(Math.max(0, day.finish_in ?? 0)) })}</small>}
            </b>
            {caveatsOf(day).map((caveat) => (
              <span key={caveat}>{caveat}</span>
            ))}
          </a>
        )}
      </div>
      <Progress counts={day.counts} />
      <div class="tallies">
        {SHOWN_LOOKS.map((look) => (
          <a
            key={look}
            class={day.counts[look] === 0 ? 'zero' : ''}
            href={viewLink('grid', { date: day.date, state: look })}
          >
            <Mark look={look} />
            <b>{number(day.counts[look])}</b>
            {lookName(look)}
          </a>
        ))}
      </div>
    </section>
  );
}

function causeText(cause: Cause, today: string): string {
  if (!cause.sources) return cause.message;
  const expected = cause.expected_by ? t(', expected by {time}', { time: clock(cause.expected_by, today) }) : '';
  return `${t('Source {source}', { source: cause.sources.join(', ') })}${expected}: ${cause.message || t('no control file has arrived')}`;
}

function Remedy({ cause }: { cause: Cause }) {
  const name = REMEDIES[cause.look];
  return name ? <ActionButton name={name} job={cause.job} date={cause.date} /> : null;
}

function Obstacles({ day }: Props) {
  const all = day.counts.failed > 1 && <ActionButton name="rerunFailed" date={day.date} />;
  return (
    <Card title={t('In the way')} count={day.obstacles.total} aside={all}>
      <ul class="list">
        {day.obstacles.total === 0 && <li class="quiet">{t('Nothing has failed, is held or is overdue.')}</li>}
        {day.obstacles.items.map((cause) => (
          <li key={cause.job + cause.date}>
            <div class="grow">
              <div class="line">
                <RunName run={cause} date={day.date} />
                {cause.holds_up ? (
                  <Badge tone="plain">{t('holds up {n} {n:job|jobs}', { n: cause.holds_up })}</Badge>
                ) : null}
                {cause.threatens && <Badge tone="bad">{t('deadline of {job}', { job: cause.threatens })}</Badge>}
              </div>
              <p class="cause">{causeText(cause, day.today)}</p>
            </div>
            <Remedy cause={cause} />
          </li>
        ))}
        <More list={day.obstacles} />
      </ul>
    </Card>
  );
}

function Deadlines({ day }: Props) {
  return (
    <Card title={t('Deadlines')} count={day.deadlines.total}>
      {day.deadlines.total === 0 ? (
        <ul class="list">
          <li class="quiet">
            {t('No run of this date has a deadline. Give a job one, and you are warned before it is missed.')}
          </li>
        </ul>
      ) : (
        <table>
          <thead>
            <tr>
              <th>{t('Job')}</th>
              <th>{t('Deadline')}</th>
              <th>{t('Finish')}</th>
              <th>{t('To spare')}</th>
              <th />
            </tr>
          </thead>
          <tbody>
            {day.deadlines.items.map((each) => (
              <tr key={each.job}>
                <td>
                  <RunName run={each} date={day.date} />
                </td>
                <td class="tight">{clock(each.deadline, day.today)}</td>
                <td class="tight">{each.finish && clock(each.finish, day.today)}</td>
                <td class="tight">
                  {each.slack !== undefined && `${each.slack < 0 ? '−' : ''}${duration(Math.abs(each.slack))}`}
                </td>
                <td class="tight">
                  <Badge tone={OUTLOOK_TONES[each.outlook]}>{word(each.outlook)}</Badge>
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
      <ul class="list">
        <More list={day.deadlines} />
      </ul>
    </Card>
  );
}

function Running({ day }: Props) {
  return (
    <Card
      title={t('Running now')}
      aside={<span class="quiet">{t('{used} of {n} slots', { used: day.running.total, n: day.slots })}</span>}
    >
      <ul class="list">
        {day.running.total === 0 && <li class="quiet">{t('Nothing is running.')}</li>}
        {day.running.items.map((run) => (
          <li key={run.job}>
            <span class="grow">
              <RunName run={run} date={day.date} />
            </span>
            {overruns(run) && <Badge tone="warn">{t('usually {span}', { span: duration(run.typical) })}</Badge>}
            <span class="quiet tight">{duration(run.elapsed)}</span>
            <span
              class={`meter${overruns(run) ? ' over' : ''}`}
              title={t('usually {span}', { span: duration(run.typical) })}
            >
              {run.typical > 0 && <i style={{ width: `${Math.min(100, (100 * run.elapsed) / run.typical)}%` }} />}
            </span>
          </li>
        ))}
        <More list={day.running} />
      </ul>
    </Card>
  );
}

function Awaited({ day }: Props) {
  return (
    <Card title={t('Deliveries awaited')} count={day.awaited.total}>
      <ul class="list">
        {day.awaited.items.map((cause) => (
          <li key={cause.job + cause.date}>
            <div class="grow">
              <RunName run={cause} date={day.date} />
              <p class="cause">{causeText(cause, day.today)}</p>
            </div>
          </li>
        ))}
        <More list={day.awaited} />
      </ul>
    </Card>
  );
}

function Systems({ day }: Props) {
  const trouble = ({ counts }: Overview['systems'][number]) => counts.failed + counts.missing + counts.held;
  return (
    <Card title={t('Systems')} count={day.systems.length}>
      <div class="systems">
        {[...day.systems]
          .sort((a, b) => trouble(b) - trouble(a))
          .map(({ name, counts }) => (
            <a key={name} href={viewLink('grid', { date: day.date, filter: `${name}.` })}>
              <b class="cut">{name}</b>
              <Progress counts={counts} />
              <span class="quiet">
                {number(finished(counts))} / {number(total(counts))}
              </span>
            </a>
          ))}
      </div>
    </Card>
  );
}

export function OverviewView() {
  const query = useQuery('console overview', { date: useParams().date }, 5000);
  const day = query.data;
  if (day?.jobs === 0) return <NoJobs />;
  return (
    <>
      <div class="toolbar">
        <DatePicker date={day?.date} />
        <span class="grow" />
        {day && day.other_dates.total > 0 && <span class="quiet">{t('Also unfinished')}</span>}
        {day?.other_dates.items.slice(0, 5).map((other) => (
          <a
            key={other.date}
            class={`badge ${other.failed > 0 ? 'bad' : 'plain'}`}
            href={changedLink({ date: other.date })}
          >
            {other.date}
            {other.failed > 0 && ` · ${t('{n} failed', { n: other.failed })}`}
          </a>
        ))}
        {day && day.other_dates.total > 5 && (
          <span class="quiet">{t('and {n} more', { n: day.other_dates.total - 5 })}</span>
        )}
      </div>
      {day ? (
        <div class="page">
          <Headline day={day} />
          <div class="columns">
            <div>
              <Obstacles day={day} />
              <Deadlines day={day} />
            </div>
            <div>
              <Running day={day} />
              {day.awaited.total > 0 && <Awaited day={day} />}
              <Systems day={day} />
            </div>
          </div>
        </div>
      ) : (
        <Pending query={query} />
      )}
    </>
  );
}
