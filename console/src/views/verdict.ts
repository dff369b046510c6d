import { clock, duration } from '../core/format';
import { t } from '../core/language';
import type { Counts, Overview } from '../core/types';

export interface Verdict {
  tone: 'good' | 'warn' | 'bad' | 'plain';
  title: string;
  detail: string;
}

export function finished(counts: Counts): number {
  return counts.done + counts.stale + counts.skipped;
}
export function total(counts: Counts): number {
  return Object.values(counts).reduce((sum, count) => sum + count, 0);
}

// The forecast takes such a run to be about to end, which it may well not be.
export function overruns(run: { elapsed: number; typical: number }): boolean {
  return run.typical > 0 && run.elapsed > 1.5 * run.typical + 60_000;
}

// The answer to "will it finish on time?". The deadlines come worst first.
export function verdictOf(day: Overview): Verdict {
  const worst = day.deadlines.items[0];
  const values = {
    job: worst?.job ?? '',
    time: worst ? clock(worst.deadline, day.today) : '',
    span: duration(Math.abs(worst?.slack ?? 0)),
  };
  const all = total(day.counts);
  if (all === 0)
    return {
      tone: 'plain',
      title: t('Nothing is due'),
      detail: t('No job has a run on this date, and none is expected.'),
    };
  if (finished(day.counts) === all) {
    if (worst?.outlook === 'ended_late')
      return {
        tone: 'warn',
        title: t('Finished late'),
        detail: t('{job} ended {span} after its deadline, {time}.', values),
      };
    if (day.counts.stale > 0)
      return {
        tone: 'warn',
        title: t('Finished, but stale'),
        detail: t('{n} {n:run was|runs were} built on data that has been redone since.', { n: day.counts.stale }),
      };
    return {
      tone: 'good',
      title: t('Finished'),
      detail:
        day.counts.skipped > 0
          ? t('{n} {n:run was|runs were} skipped; the rest is done.', { n: day.counts.skipped })
          : t('Every run of this date is done.'),
    };
  }
  if (worst?.outlook === 'missed')
    return { tone: 'bad', title: t('Late'), detail: t('{job} has missed its deadline, {time}.', values) };
  if (worst?.outlook === 'at_risk')
    return {
      tone: 'bad',
      title: t('Will be late'),
      detail: t('{job} is expected {span} after its deadline, {time}.', values),
    };
  if (worst?.outlook === 'blocked')
    return {
      tone: 'bad',
      title: t('Needs you'),
      detail: t('{job} is blocked. To meet its deadline, {time}, clear the way within {span}.', values),
    };
  if (day.blocked)
    return {
      tone: 'warn',
      title: t('Needs you'),
      detail: t('Some runs cannot go on by themselves. No deadline depends on them.'),
    };
  if (worst?.outlook === 'ended_late')
    return { tone: 'warn', title: t('Late'), detail: t('{job} ended {span} after its deadline, {time}.', values) };
  const slow = day.running.items.find(overruns);
  if (slow)
    return {
      tone: 'warn',
      title: t('Running long'),
      detail: t('{job} has run for {span}, and usually takes {usual}. The prediction assumes that it ends now.', {
        job: slow.job,
        span: duration(slow.elapsed),
        usual: duration(slow.typical),
      }),
    };
  if (worst?.outlook !== 'on_track')
    return { tone: 'good', title: t('Under way'), detail: t('Nothing has failed, and no deadline is ahead.') };
  return {
    tone: 'good',
    title: t('On time'),
    detail: t('The tightest deadline is {time}, for {job}, with {span} to spare.', values),
  };
}

// What the predicted finish takes for granted.
export function caveatsOf(day: Overview): string[] {
  return [
    day.blocked && t('if all is put right now'),
    day.awaited.total > 0 && t('if {n} awaited {n:delivery comes|deliveries come} in time', { n: day.awaited.total }),
    day.untimed > 0 && t('not counting {n} {n:job|jobs} never timed', { n: day.untimed }),
  ].filter((caveat) => caveat !== false);
}
