import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { t } from '../core/language';
import { runLink } from '../core/route';

const FIRST_LIMIT = 100;

export interface Limit {
  value: number;
  raise: () => void;
}

export function useLimit(): Limit {
  const [value, setValue] = useState(FIRST_LIMIT);
  return { value, raise: () => setValue(2 * value) };
}

interface Props<Row> {
  heads: string[];
  rows: Row[];
  limit?: Limit;
  children: (row: Row) => ComponentChildren;
}

// The rows of a report, which come oldest first, with the newest on top.
export function Records<Row>({ heads, rows, limit, children }: Props<Row>) {
  return (
    <>
      <table>
        <thead>
          <tr>
            {heads.map((head, i) => (
              <th key={i}>{head}</th>
            ))}
          </tr>
        </thead>
        <tbody>{[...rows].reverse().map(children)}</tbody>
      </table>
      {limit && rows.length >= limit.value && (
        <footer>
          <button onClick={limit.raise}>{t('Show older')}</button>
        </footer>
      )}
    </>
  );
}

export function JobCell({ row }: { row: { system: string | null; job: string | null; date: string | null } }) {
  const job = `${row.system ?? ''}.${row.job ?? ''}`;
  return <td class="tight">{row.job && <a href={runLink(job, row.date ?? '')}>{job}</a>}</td>;
}
