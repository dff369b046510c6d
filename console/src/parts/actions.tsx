// Operators' actions. Each shows the master's own plan, from a dry run, before anything changes.

import { useState } from 'preact/hooks';
import { call, may, type Arguments } from '../core/api';
import { addDays } from '../core/format';
import { t, word, type Phrase } from '../core/language';
import { useQuery } from '../core/query';
import type { ActionCommand, Plan } from '../core/types';
import { Badge, Check, Field, Pending } from './basics';
import { DateBox } from './date_picker';
import { Confirm, showDialog } from './dialog';

interface Action {
  command: ActionCommand;
  label: Phrase;
  effect: Phrase;
  fixed?: Arguments;
  flags?: (keyof typeof FLAGS)[];
  rangeDays?: number; // it takes a range, which begins this many days before the date
  undated?: boolean;
  unplanned?: boolean; // it touches one run, and has no dry run
  danger?: boolean;
}

const FLAGS = {
  downstream: 'Also rerun what was built on it',
  resume: 'Go on from the step that failed',
  force: 'Force: ignore dependencies, order, calendar and window',
  failed: 'Only runs that failed',
  all: 'Also the dates that are done or skipped',
} satisfies Record<string, Phrase>;

const ACTIONS = {
  run: {
    command: 'run',
    label: 'Run',
    effect: 'Asks for a run. It starts when nothing is in its way.',
    flags: ['force'],
  },
  rerun: {
    command: 'rerun',
    label: 'Rerun',
    effect: 'Runs it again, with the files that were delivered for the date.',
    rangeDays: 0,
    flags: ['resume', 'downstream', 'failed', 'force'],
  },
  rerunFailed: {
    command: 'rerun',
    label: 'Rerun all failed',
    effect: 'Runs every failed run of these dates again.',
    rangeDays: 0,
    fixed: { failed: true },
    flags: ['resume'],
  },
  backfill: {
    command: 'backfill',
    label: 'Backfill',
    effect: 'Runs the missing and failed dates of a range, after all other work.',
    rangeDays: 6,
    flags: ['all', 'downstream'],
  },
  kill: {
    command: 'kill',
    label: 'Kill',
    effect: 'Ends the running attempt with all its processes. The run fails.',
    unplanned: true,
    danger: true,
  },
  hold: {
    command: 'hold',
    label: 'Hold',
    effect: 'Keeps it from starting, on any date, until it is released.',
    undated: true,
  },
  release: { command: 'release', label: 'Release', effect: 'Lets it start again.', undated: true },
  skip: {
    command: 'skip',
    label: 'Skip',
    effect: 'Gives up these dates, also for the jobs that need them.',
    rangeDays: 0,
    danger: true,
  },
  markDone: {
    command: 'mark',
    label: 'Mark done',
    effect: 'Declares the run done without running it. The jobs that wait for it will start.',
    fixed: { status: 'done' },
    unplanned: true,
    danger: true,
  },
  accept: { command: 'accept', label: 'Accept', effect: 'Takes the delivery in, although it was set aside.' },
} satisfies Record<string, Action>;

export type ActionName = keyof typeof ACTIONS;
interface Target {
  job?: string;
  date?: string;
  delivery?: string;
  title?: string;
}

const MOST_SHOWN = 200;

function planRows(plan: Plan, command: string): { job: string; date?: string; action: string }[] {
  if (plan.runs) return plan.runs.map((run) => ({ ...run, job: `${run.system}.${run.job}` }));
  if (plan.jobs) return plan.jobs.map((job) => ({ job, action: command }));
  return [{ job: plan.job ?? '', date: plan.date, action: plan.action ?? command }];
}

function Preview({ plan, command }: { plan: Plan; command: string }) {
  const rows = planRows(plan, command);
  return (
    <div class="preview">
      <h3>
        {rows.length === 0
          ? t('This would change nothing.')
          : plan.jobs
            ? t('This affects {n} {n:job|jobs}', { n: rows.length })
            : t('This affects {n} {n:run|runs}', { n: rows.length })}
      </h3>
      <ul>
        {rows.slice(0, MOST_SHOWN).map((row) => (
          <li key={`${row.job} ${row.date ?? ''}`}>
            <b class="grow">{row.job}</b>
            {row.date}
            <Badge tone="plain">{word(row.action)}</Badge>
          </li>
        ))}
        {rows.length > MOST_SHOWN && <li>{t('and {n} more', { n: rows.length - MOST_SHOWN })}</li>}
      </ul>
      {plan.notes?.map((note) => (
        <div key={note} class="notice warn">
          {note}
        </div>
      ))}
    </div>
  );
}

function ActionDialog({ action, target }: { action: Action; target: Target }) {
  const { job, date, delivery } = target;
  const dates =
    action.rangeDays !== undefined && date
      ? { from: addDays(date, -action.rangeDays), to: date }
      : { date: action.undated ? undefined : date };
  const [args, setArgs] = useState<Arguments>({
    job,
    delivery,
    ...dates,
    ...action.fixed,
    ...(action.command === 'backfill' && { cap: 2 }),
  });
  const plan = useQuery(action.command, action.unplanned ? null : { ...args, dry_run: true });
  const set = (name: string, value: unknown) => setArgs({ ...args, [name]: value });
  const dateBox = (name: string, label: string) => (
    <Field label={label}>
      <DateBox label={label} value={args[name] as string} onChange={(chosen) => set(name, chosen)} />
    </Field>
  );
  const title = [t(action.label), target.title ?? job, action.unplanned && date].filter(Boolean).join(' · ');
  const perform = async (reason: string) => {
    await call(action.command, { ...args, reason });
    return t('Requested: {what}', { what: title });
  };
  const ready =
    action.unplanned ?? (plan.current && plan.data !== undefined && planRows(plan.data, action.command).length > 0);
  return (
    <Confirm title={title} button={t(action.label)} ready={ready} danger={action.danger} perform={perform}>
      <p class="quiet">{t(action.effect)}</p>
      {'from' in args && (
        <div class="fields">
          {dateBox('from', t('From'))}
          {dateBox('to', t('To'))}
          {'cap' in args && (
            <Field label={t('At most this many at once')}>
              <input
                type="number"
                min={1}
                required
                value={args.cap as number}
                onChange={(event) => set('cap', event.currentTarget.valueAsNumber)}
              />
            </Field>
          )}
        </div>
      )}
      {action.flags?.map((flag) => (
        <Check key={flag} label={t(FLAGS[flag])} checked={args[flag] === true} onChange={(on) => set(flag, on)} />
      ))}
      {!action.unplanned &&
        (plan.data ? <Preview plan={plan.data} command={action.command} /> : <Pending query={plan} />)}
    </Confirm>
  );
}

export function ActionButton({ name, primary, ...target }: Target & { name: ActionName; primary?: boolean }) {
  if (!may('operator')) return null;
  const action: Action = ACTIONS[name];
  return (
    <button
      class={primary ? 'primary' : ''}
      onClick={() => showDialog(<ActionDialog action={action} target={target} />)}
    >
      {t(action.label)}
    </button>
  );
}
