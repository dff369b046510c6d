import { call, type Arguments } from '../core/api';
import { t } from '../core/language';
import { useQuery } from '../core/query';
import type { Definition, Kind } from '../core/types';
import { Pending } from '../parts/basics';
import { Confirm } from '../parts/dialog';
import { Difference } from './difference';
import type { Files } from './files';

// No attachment can have this name, which leads out of the job's folder.
export const BODY = '/definition.json';

export function filesOf(definition: Definition | undefined): Files {
  return definition ? { [BODY]: definition.text, ...definition.attachments } : {};
}

interface Props {
  kind: Kind;
  name: string;
  version: number; // that the change was made to; 0 for something new
  before: Files;
  after: Files; // empty, to remove it
  onSaved: () => void;
}

// The master checks the change against all other jobs in a dry run, and the difference is that of what it would store.
export function Review({ kind, name, version, before, after, onSaved }: Props) {
  const { [BODY]: definition, ...attachments } = after;
  const remove = definition === undefined;
  const args: Arguments = { kind, name, base_version: version, ...(remove ? { remove } : { definition, attachments }) };
  const check = useQuery('console edit', { ...args, dry_run: true });
  const perform = async (reason: string) => {
    const saved = await call('console edit', { ...args, reason });
    onSaved();
    return t('Applied as version {n}', { n: saved.version });
  };
  const verb = remove ? t('Remove') : t('Save');
  return (
    <Confirm
      title={`${verb} · ${name}`}
      button={verb}
      danger={remove}
      ready={Boolean(check.data?.changes.length)}
      perform={perform}
    >
      {!check.data ? (
        <Pending query={check} />
      ) : (
        <div class="notice good">
          {check.data.changes.length > 0
            ? t('The check has passed. Saving applies it at once.')
            : t('This would change nothing.')}
        </div>
      )}
      {check.data?.restarted?.map((date) => (
        <div key={date} class="notice warn">
          {t('The failed run for {date} can no longer be resumed; it will start from its first step.', { date })}
        </div>
      ))}
      <Difference before={before} after={check.data && !remove ? { ...after, [BODY]: check.data.text } : after} />
    </Confirm>
  );
}
