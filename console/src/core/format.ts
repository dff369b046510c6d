import { language, t } from './language';

const DAY = 86_400_000;

export function addDays(date: string, days: number): string {
  return new Date(Date.parse(date) + days * DAY).toISOString().slice(0, 10);
}

export function daysBetween(first: string, last: string): number {
  return Math.round((Date.parse(last) - Date.parse(first)) / DAY);
}

export function isDate(text: string | undefined): text is string {
  return text !== undefined && /^(19|2[01])\d\d-\d\d-\d\d$/.test(text) && !Number.isNaN(Date.parse(text));
}

export function datePart(date: string, options: Intl.DateTimeFormatOptions): string {
  return new Date(date).toLocaleDateString(language.value, { ...options, timeZone: 'UTC' });
}

export function isWeekend(date: string): boolean {
  return new Date(date).getUTCDay() % 6 === 0;
}

// "06:00", with the day in front unless that is `today`.
export function clock(time: string, today?: string): string {
  return time.slice(0, 10) === today ? time.slice(11, 16) : time.slice(5, 16);
}

export function duration(millis: number): string {
  if (millis < 1000) return t('{n} ms', { n: Math.round(millis) });
  const seconds = Math.round(millis / 1000);
  if (seconds < 60) return t('{n} s', { n: seconds });
  if (seconds < 600 && seconds % 60 > 0) return t('{m} min {s} s', { m: Math.floor(seconds / 60), s: seconds % 60 });
  const minutes = Math.round(seconds / 60);
  if (minutes < 60) return t('{n} min', { n: minutes });
  if (minutes < 48 * 60 && minutes % 60 === 0) return t('{n} h', { n: minutes / 60 });
  if (minutes < 48 * 60) return t('{h} h {m} min', { h: Math.floor(minutes / 60), m: minutes % 60 });
  return t('{n} days', { n: Math.round(minutes / 1440) });
}

export function number(value: number): string {
  return value.toLocaleString('en');
}

export function size(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  return `${(bytes / 1024 ** power).toFixed(power > 0 ? 1 : 0)} ${['B', 'KiB', 'MiB', 'GiB', 'TiB'][power] ?? ''}`;
}
