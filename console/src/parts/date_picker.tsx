import { useEffect } from 'preact/hooks';
import { addDays, datePart, isDate } from '../core/format';
import { t } from '../core/language';
import { changedLink, go, useParams } from '../core/route';
import { onKey } from './keys';

export function DateBox({
  label,
  value,
  onChange,
}: {
  label: string;
  value: string | undefined;
  onChange: (date: string) => void;
}) {
  return (
    <span class="date-box">
      <input
        type="date"
        required
        aria-label={label}
        value={value}
        onChange={({ currentTarget: box }) => {
          if (isDate(box.value)) onChange(box.value);
        }}
      />
      <span aria-hidden="true">{value}</span>
    </span>
  );
}

// `date` is the one shown. With none in the address, a view follows the date that is being worked on.
export function DatePicker({ date }: { date: string | undefined }) {
  const asked = useParams().date;
  const shown = isDate(asked) ? asked : date;
  const link = (to: string | undefined) => changedLink({ date: to, to: undefined });
  const step = (days: number) => link(shown && addDays(shown, days));
  useEffect(() => onKey({ '[': () => go(step(-1)), ']': () => go(step(1)), t: () => go(link(undefined)) }), [shown]);
  return (
    <div class="date-picker">
      <span class="quiet">{t('Business date')}</span>
      <a class="button" href={step(-1)} aria-label={t('Previous date')}>
        ‹
      </a>
      <DateBox label={t('Business date')} value={shown} onChange={(to) => go(link(to))} />
      <a class="button" href={step(1)} aria-label={t('Next date')}>
        ›
      </a>
      {shown && <span class="quiet">{datePart(shown, { weekday: 'short' })}</span>}
      {asked && <a href={link(undefined)}>{t('Current')}</a>}
    </div>
  );
}
