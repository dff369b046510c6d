import { useEffect } from 'preact/hooks';
import { addDays, datePart, isDate } from '../core/format';
import { t } from '../core/language';
import { changedLink, go, useParams } from '../core/route';
import { onKey } from './keys';

// `date` is the one shown. With none in the address, a view follows the newest date that has a run.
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
      <input
        type="date"
        aria-label={t('Business date')}
        value={shown}
        onChange={({ currentTarget: { value } }) => {
          if (isDate(value)) go(link(value));
        }}
      />
      <a class="button" href={step(1)} aria-label={t('Next date')}>
        ›
      </a>
      {shown && <span class="quiet">{datePart(shown, { weekday: 'short' })}</span>}
      {asked && <a href={link(undefined)}>{t('Newest')}</a>}
    </div>
  );
}
