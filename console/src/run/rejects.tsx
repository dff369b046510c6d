import { useState } from 'preact/hooks';
import { t } from '../core/language';
import { useQuery } from '../core/query';
import type { Step } from '../core/types';
import { Pending } from '../parts/basics';
import type { LogTarget } from './log_window';

export function Rejects({ target, step }: { target: LogTarget; step: Step }) {
  // Where in the file each page up to this one begins.
  const [offsets, setOffsets] = useState([0]);
  const query = useQuery('console rejects', { ...target, step: step.number, offset: offsets.at(-1) });
  const page = query.data;
  if (!page) return <Pending query={query} />;
  return (
    <section class="rejects">
      <table>
        <thead>
          <tr>
            <th>{t('Line')}</th>
            <th>{t('Column')}</th>
            <th>{t('Reason and record')}</th>
          </tr>
        </thead>
        <tbody>
          {page.rows.map((row, i) => (
            <tr key={i}>
              <td class="tight">
                <span class="quiet">{row.file}:</span>
                {row.line}
              </td>
              <td>
                <b>{row.column}</b>
              </td>
              <td class="prose">
                {row.reason}
                <pre title={row.record}>{row.text ?? row.record}</pre>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      <footer class="line">
        <code class="grow prose">{step.rejects}</code>
        {offsets.length > 1 && <button onClick={() => setOffsets(offsets.slice(0, -1))}>{t('Previous')}</button>}
        {page.next < page.size && (
          <button disabled={!query.current} onClick={() => setOffsets([...offsets, page.next])}>
            {t('Next')}
          </button>
        )}
      </footer>
    </section>
  );
}
