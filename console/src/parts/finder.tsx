import { useEffect, useState } from 'preact/hooks';
import { t } from '../core/language';
import { useQuery } from '../core/query';
import { Empty, Pending } from './basics';
import { closeDialog, Dialog, showDialog } from './dialog';

function Finder({ onPick }: { onPick: (job: string) => void }) {
  const [filter, setFilter] = useState('');
  const [index, setIndex] = useState(0);
  const [entered, setEntered] = useState(false);
  const found = useQuery('console names', { kind: 'job', filter, limit: 10 });
  const rows = found.data?.rows ?? [];
  const pick = (job: string) => {
    closeDialog();
    onPick(job);
  };
  // Enter may come before the answer to what was typed.
  useEffect(() => {
    if (!entered || !found.current) return;
    setEntered(false);
    if (rows[index]) pick(rows[index].name);
  });
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === 'Enter' && !event.isComposing) setEntered(true);
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    setIndex(Math.max(0, Math.min(rows.length - 1, index + step)));
  };
  return (
    <Dialog title={t('Find a job')}>
      <input
        class="finder"
        autofocus
        aria-label={t('Name or description')}
        placeholder={t('Name or description')}
        value={filter}
        onKeyDown={onKeyDown}
        onInput={(event) => {
          setFilter(event.currentTarget.value);
          setIndex(0);
        }}
      />
      <div class="found">
        {!found.data && <Pending query={found} />}
        {found.data?.total === 0 && <Empty title={t('No job matches')} />}
        {rows.map((row, i) => (
          <button key={row.name} aria-current={i === index} onClick={() => pick(row.name)}>
            <b>{row.name}</b>
            <span class="quiet cut">{row.description}</span>
          </button>
        ))}
      </div>
    </Dialog>
  );
}

export function findJob(onPick: (job: string) => void): void {
  showDialog(<Finder onPick={onPick} />);
}
