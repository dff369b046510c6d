import type { ComponentChildren } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { number } from '../core/format';
import { t, word } from '../core/language';
import type { Query } from '../core/query';
import { changedLink, replace, runLink, useParams } from '../core/route';
import type { Counts, Link, Look, Run } from '../core/types';

// From finished to not begun, as a progress bar reads.
export const SHOWN_LOOKS = [
  'done',
  'stale',
  'skipped',
  'running',
  'failed',
  'missing',
  'held',
  'waiting',
  'expected',
] as const;

export function lookName(look: Look): string {
  return look === 'none' ? t('not due') : word(look);
}

export function Mark({ look }: { look: Look }) {
  return <i class={`mark ${look}`} role="img" aria-label={lookName(look)} title={lookName(look)} />;
}

export function Badge({ tone, children }: { tone: string; children: ComponentChildren }) {
  return <span class={`badge ${tone}`}>{children}</span>;
}

// The date is shown if it is not the one that the reader has in mind.
export function RunName({ run, date }: { run: Run; date: string }) {
  return (
    <a class="run-name" href={runLink(run.job, run.date)}>
      <Mark look={run.look} />
      <b>{run.job}</b>
      {run.date !== date && <small>{run.date}</small>}
    </a>
  );
}

export function linkText(link: Link): string {
  return link.dates === undefined
    ? link.label
    : t('{done} of {n} {n:day|days}', { done: link.dates_done ?? 0, n: link.dates });
}

export function Progress({ counts }: { counts: Counts }) {
  return (
    <div class="progress">
      {SHOWN_LOOKS.filter((look) => counts[look] > 0).map((look) => (
        <i
          key={look}
          class={look}
          style={{ flexGrow: counts[look] }}
          title={`${lookName(look)}: ${number(counts[look])}`}
        />
      ))}
    </div>
  );
}

export function Card({
  title,
  count,
  aside,
  children,
}: {
  title: string;
  count?: number;
  aside?: ComponentChildren;
  children: ComponentChildren;
}) {
  return (
    <section class="card" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {count !== undefined && <span class="count">{number(count)}</span>}
        <span class="grow" />
        {aside}
      </header>
      {children}
    </section>
  );
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <h3>{title}</h3>
      {children && <p>{children}</p>}
    </div>
  );
}

export function Problem({ children }: { children: ComponentChildren }) {
  return (
    <div class="notice bad" role="alert">
      {children}
    </div>
  );
}

// What stands in for a query's data until there is some.
export function Pending({ query }: { query: Query<unknown> }) {
  return query.error ? (
    <Problem>{query.error.message}</Problem>
  ) : (
    <div class="loading" aria-busy="true">
      {t('Loading…')}
    </div>
  );
}

// A text box that is kept in a parameter of the address.
export function ParamBox({ name, label }: { name: string; label: string }) {
  const value = useParams()[name] ?? '';
  const [typed, setTyped] = useState<string>();
  const timer = useRef(0);
  useEffect(() => () => clearTimeout(timer.current), []);
  const type = (text: string) => {
    setTyped(text);
    clearTimeout(timer.current);
    timer.current = window.setTimeout(() => {
      replace(changedLink({ [name]: text }));
      setTyped(undefined);
    }, 150);
  };
  return (
    <input
      type="search"
      name={name}
      placeholder={label}
      aria-label={label}
      value={typed ?? value}
      onInput={(event) => type(event.currentTarget.value)}
    />
  );
}

export function StateFilter() {
  return (
    <select
      aria-label={t('State')}
      value={useParams().state ?? ''}
      onChange={(event) => replace(changedLink({ state: event.currentTarget.value }))}
    >
      <option value="">{t('Any state')}</option>
      {SHOWN_LOOKS.map((look) => (
        <option key={look} value={look}>
          {lookName(look)}
        </option>
      ))}
    </select>
  );
}

// Links that set one parameter; the first is its default.
export function Tabs({
  name,
  value,
  tabs,
  look = 'segments',
}: {
  name: string;
  value?: string;
  tabs: [value: string, label: string][];
  look?: string;
}) {
  const chosen = useParams()[name] ?? value ?? tabs[0]?.[0];
  return (
    <nav class={look}>
      {tabs.map(([each, label]) => (
        <a key={each} href={changedLink({ [name]: each })} aria-current={each === chosen}>
          {label}
        </a>
      ))}
    </nav>
  );
}

export function Check({
  label,
  checked,
  onChange,
}: {
  label: string;
  checked: boolean;
  onChange: (checked: boolean) => void;
}) {
  return (
    <label class="check">
      <input type="checkbox" checked={checked} onChange={(event) => onChange(event.currentTarget.checked)} />
      {label}
    </label>
  );
}

export function Field({ label, children }: { label: string; children: ComponentChildren }) {
  return (
    <label class="field">
      <span>{label}</span>
      {children}
    </label>
  );
}
