import { may } from '../core/api';
import { t } from '../core/language';
import { useQuery } from '../core/query';
import { changedLink, useParams } from '../core/route';
import type { Definition, Kind } from '../core/types';
import { Pending } from '../parts/basics';
import { Difference } from './difference';
import type { Files } from './files';
import { filesOf } from './review';

export function History({
  kind,
  name,
  newest,
  restore,
}: {
  kind: Kind;
  name: string;
  newest: Definition;
  restore: (files: Files) => void;
}) {
  const asked = Number(useParams().version ?? newest.version);
  const [chosen, previous] = newest.history.filter((each) => each.version <= asked);
  const after = useQuery('console definition', { kind, name, version: chosen?.version ?? asked });
  const before = useQuery('console definition', previous ? { kind, name, version: previous.version } : null);
  const waiting = [after, ...(previous ? [before] : [])].find((query) => !query.current || !query.data);
  return (
    <div class="card editing history">
      <nav>
        {newest.history.map((each) => (
          <a key={each.version} href={changedLink({ version: String(each.version) })} aria-current={each === chosen}>
            <b>{t('version {n}', { n: each.version })}</b> {each.author}
            <div class="quiet">{each.at}</div>
            <div class="prose">{each.note}</div>
          </a>
        ))}
      </nav>
      <div>
        {waiting ? (
          <Pending query={waiting} />
        ) : (
          <>
            <Difference before={filesOf(previous && before.data)} after={filesOf(after.data)} />
            {previous && (
              <details>
                <summary>{t('The whole definition at this version')}</summary>
                <pre>{after.data?.text}</pre>
              </details>
            )}
            {may('admin') && chosen?.version !== newest.version && (
              <button onClick={() => restore(filesOf(after.data))}>{t('Start a draft from this version')}</button>
            )}
          </>
        )}
      </div>
    </div>
  );
}
