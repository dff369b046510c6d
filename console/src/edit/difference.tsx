import { structuredPatch } from 'diff';
import { useMemo } from 'preact/hooks';
import { t } from '../core/language';
import { changedFiles, mergeFiles, type Draft, type Files } from './files';

function FileDifference({ name, before, after }: { name: string; before: string; after: string }) {
  const hunks = useMemo(
    () => structuredPatch('', '', before, after, '', '', { context: 3, timeout: 1000 })?.hunks,
    [before, after],
  );
  return (
    <figure class="difference">
      <figcaption>{name.startsWith('/') ? t('Definition') : name}</figcaption>
      {!hunks && <p>{t('Too much has changed to show line by line.')}</p>}
      {hunks?.map((hunk) => (
        <pre key={hunk.oldStart}>
          {hunk.lines.map((line, i) =>
            line.startsWith('+') ? (
              <ins key={i}>{line}</ins>
            ) : line.startsWith('-') ? (
              <del key={i}>{line}</del>
            ) : (
              <span key={i}>{line}</span>
            ),
          )}
        </pre>
      ))}
    </figure>
  );
}

export function Difference({ before, after }: { before: Files; after: Files }) {
  return (
    <>
      {changedFiles(before, after).map((name) => (
        <FileDifference key={name} name={name} before={before[name] ?? ''} after={after[name] ?? ''} />
      ))}
    </>
  );
}

interface ConflictProps<Stamp> {
  headline: string;
  draft: Draft<Stamp>;
  newest: { stamp: Stamp; files: Files };
  setDraft: (draft: Draft<Stamp> | undefined) => void;
}

// Shown when what a draft started from has been changed by someone else. The server would refuse the draft as it is.
export function Conflict<Stamp>({ headline, draft, newest, setDraft }: ConflictProps<Stamp>) {
  const merged = mergeFiles(draft.base, draft.files, newest.files);
  const rebase = (files: Files) => setDraft({ stamp: newest.stamp, base: newest.files, files });
  return (
    <div class="notice warn conflict" role="alert">
      <div class="line">
        <b class="grow">{headline}</b>
        {merged ? (
          <button onClick={() => rebase(merged)}>{t('Keep both changes')}</button>
        ) : (
          <button onClick={() => rebase(draft.files)}>{t('Replace theirs with mine')}</button>
        )}
      </div>
      <Difference before={draft.base} after={newest.files} />
    </div>
  );
}
