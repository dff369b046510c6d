// The commonest settings as a form. It edits the same JSON as the text does, and leaves alone what it does not know.

import { useState } from 'preact/hooks';
import { t, word, type Phrase } from '../core/language';
import type { Kind } from '../core/types';
import { Check, Field, Problem } from '../parts/basics';
import { findJob } from '../parts/finder';

type Body = Record<string, unknown>;
interface Setting {
  key: string;
  label: Phrase;
  example?: string;
  type?: 'number' | 'list' | 'flag';
}

const DESCRIPTION: Setting = { key: 'description', label: 'Description' };
const SETTINGS: Record<Kind, Setting[]> = {
  system: [DESCRIPTION],
  calendar: [
    DESCRIPTION,
    { key: 'weekend', label: 'Weekend', example: 'sat, sun', type: 'list' },
    { key: 'holidays', label: 'Holidays', example: '2027-01-01, 2027-10-01..2027-10-07', type: 'list' },
    { key: 'working_days', label: 'Extra working days', example: '2027-10-09', type: 'list' },
  ],
  job: [
    DESCRIPTION,
    { key: 'source', label: 'Source' },
    { key: 'frequency', label: 'Frequency', example: 'daily, month_end' },
    { key: 'calendar', label: 'Calendar' },
    { key: 'expected_by', label: 'Delivery expected by', example: '02:00+1' },
    { key: 'deadline', label: 'Deadline', example: '06:00+1' },
    { key: 'window', label: 'Time window', example: '22:00-06:00' },
    { key: 'timeout', label: 'Timeout', example: '30m' },
    { key: 'retries', label: 'Retries', example: '2', type: 'number' },
    { key: 'priority', label: 'Priority', example: '50', type: 'number' },
    { key: 'pool', label: 'Pool' },
    { key: 'keeps_dates', label: 'Its output keeps every date', type: 'flag' },
  ],
};

// A number that JavaScript would round keeps the form away, too.
function parse(text: string): Body | undefined {
  try {
    const body: unknown = JSON.parse(text, (_, value: unknown) => {
      if (Number.isInteger(value) && !Number.isSafeInteger(value)) throw new RangeError();
      return value;
    });
    return typeof body === 'object' && body !== null && !Array.isArray(body) ? (body as Body) : undefined;
  } catch {
    return undefined;
  }
}

function SettingBox({ setting, value, set }: { setting: Setting; value: unknown; set: (value: unknown) => void }) {
  const { key, label, type } = setting;
  const example = setting.example && t('e.g. {example}', { example: setting.example });
  // A list keeps the separators as they are typed until its box is left.
  const [typed, setTyped] = useState<string>();
  if (type === 'flag')
    return <Check label={t(label)} checked={value === true} onChange={(on) => set(on || undefined)} />;
  const text = type === 'list' && Array.isArray(value) ? value.join(', ') : (value ?? '');
  if (typeof text !== 'string' && typeof text !== 'number')
    return (
      <Field label={t(label)}>
        <input disabled value={JSON.stringify(text)} />
      </Field>
    );
  const read = (entry: string) =>
    entry === ''
      ? undefined
      : type === 'number'
        ? Number(entry)
        : type === 'list'
          ? entry.split(/[\s,]+/).filter(Boolean)
          : entry;
  return (
    <Field label={t(label)}>
      {type === 'list' ? (
        <textarea
          name={key}
          rows={key === 'weekend' ? 1 : 4}
          placeholder={example}
          value={typed ?? text}
          onBlur={() => setTyped(undefined)}
          onInput={({ currentTarget: box }) => {
            setTyped(box.value);
            set(read(box.value));
          }}
        />
      ) : (
        <input
          name={key}
          type={type}
          placeholder={example}
          value={text}
          onInput={(event) => set(read(event.currentTarget.value))}
        />
      )}
    </Field>
  );
}

function Links({ value, set }: { value: unknown; set: (value: unknown) => void }) {
  const links = [value ?? []]
    .flat()
    .map((link: unknown) => (typeof link === 'string' ? { job: link } : (link as Body)));
  const save = (next: Body[]) => {
    const plain = (link: Body) => Object.entries(link).every(([key, member]) => key === 'job' || member === undefined);
    set(next.length > 0 ? next.map((link) => (plain(link) ? link.job : link)) : undefined);
  };
  const change = (index: number, members: Body) =>
    save(links.map((link, i) => (i === index ? { ...link, ...members } : link)));
  const choice = (index: number, key: string, label: string, options: string[]) => (
    <select
      aria-label={label}
      value={(links[index]?.[key] as string | undefined) ?? options[0]}
      onChange={({ currentTarget: box }) => change(index, { [key]: box.selectedIndex > 0 ? box.value : undefined })}
    >
      {options.map((option) => (
        <option key={option} value={option}>
          {word(option)}
        </option>
      ))}
    </select>
  );
  return (
    <section class="links">
      <h3>{t('Runs after')}</h3>
      {links.map((link, i) => (
        <div key={i} class="line">
          <b class="grow cut">{String(link.job)}</b>
          {choice(i, 'dates', t('Dates'), ['same', 'week', 'month', 'previous_week', 'previous_month'])}
          <label class="offset">
            <span class="quiet">{t('Offset')}</span>
            <input
              type="number"
              max={0}
              aria-label={t('Offset in days')}
              title={t('Offset in days')}
              placeholder="0"
              value={link.offset as number | undefined}
              onChange={(event) => change(i, { offset: event.currentTarget.valueAsNumber || undefined })}
            />
          </label>
          {choice(i, 'on', t('Outcome'), ['success', 'failure', 'either'])}
          <button class="flat" aria-label={t('Remove')} onClick={() => save(links.filter((other) => other !== link))}>
            ✕
          </button>
        </div>
      ))}
      <button onClick={() => findJob((job) => save([...links, { job }]))}>{t('Add a link')}</button>
    </section>
  );
}

export function Form({
  kind,
  text,
  readOnly,
  onChange,
}: {
  kind: Kind;
  text: string;
  readOnly: boolean;
  onChange: (text: string) => void;
}) {
  const body = parse(text);
  if (!body) return <Problem>{t('The form is back as soon as the text is plain JSON.')}</Problem>;
  const setter = (key: string) => (value: unknown) =>
    onChange(`${JSON.stringify({ ...body, [key]: value }, null, 2)}\n`);
  return (
    <fieldset class={`form ${kind}`} disabled={readOnly}>
      {SETTINGS[kind].map((setting) => (
        <SettingBox key={setting.key} setting={setting} value={body[setting.key]} set={setter(setting.key)} />
      ))}
      {kind === 'job' && <Links value={body.after} set={setter('after')} />}
    </fieldset>
  );
}
