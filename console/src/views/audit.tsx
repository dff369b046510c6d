import { language, t, word } from '../core/language';
import { useQuery } from '../core/query';
import type { AuditEntry } from '../core/types';
import { Badge, Empty, Pending } from '../parts/basics';
import { Records, useLimit } from '../parts/records';

function textOf(value: unknown): string {
  return typeof value === 'string' ? value : JSON.stringify(value);
}

// In English an action keeps the name of its command.
function actionName(command: string): string {
  return language.value === 'zh' ? word(command) : command;
}

function Entry({ entry }: { entry: AuditEntry }) {
  const { reason, note, ...rest } = entry.arguments;
  return (
    <tr>
      <td class="tight quiet">{entry.at}</td>
      <td class="tight">
        <b>{entry.actor}</b> <span class="quiet">{entry.via}</span>
      </td>
      <td class="tight">
        <Badge tone="plain">{actionName(entry.command)}</Badge>
      </td>
      <td class="prose">
        {Object.entries(rest).map(
          ([name, value]) =>
            value !== false && (
              <span key={name} class="argument">
                <span class="quiet">{name}</span> {value !== true && textOf(value)}{' '}
              </span>
            ),
        )}
      </td>
      <td class="prose">{textOf(reason ?? note ?? '')}</td>
    </tr>
  );
}

export function AuditView() {
  const limit = useLimit();
  const query = useQuery('audit', { limit: limit.value });
  if (!query.data) return <Pending query={query} />;
  if (query.data.length === 0)
    return (
      <Empty title={t('Nothing has been changed yet')}>
        {t('Every action is recorded here: who, when, what and why.')}
      </Empty>
    );
  return (
    <div class="page">
      <section class="card">
        <Records heads={[t('Time'), t('Who'), t('Action'), t('Details'), t('Reason')]} rows={query.data} limit={limit}>
          {(entry) => <Entry key={entry.id} entry={entry} />}
        </Records>
      </section>
    </div>
  );
}
