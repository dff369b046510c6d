import { call, may } from '../core/api';
import { t } from '../core/language';
import { useQuery } from '../core/query';
import { Pending } from '../parts/basics';
import { Confirm, showDialog } from '../parts/dialog';
import { Code } from './code';
import { Conflict, Difference } from './difference';
import { useDraft, type Draft } from './files';

// A script is a file in APP/<SYS>/<JOB>/bin, and is saved by itself. The digest of a new one is empty.
export function ScriptEditor({ job, name, exists }: { job: string; name: string; exists: boolean }) {
  const query = useQuery('script get', exists ? { job, name } : null, 5000);
  const [draft, setDraft] = useDraft<string>(`script ${job} ${name}`);
  if (exists && !query.data) return <Pending query={query} />;
  const newest = { stamp: query.data?.digest ?? '', files: { [name]: query.data?.text ?? '' } };
  const conflict = draft && draft.stamp !== newest.stamp;

  const review = ({ stamp, base, files }: Draft<string>) => {
    const perform = async (reason: string) => {
      await call('script put', {
        job,
        name,
        text: files[name],
        encoding: query.data?.encoding,
        replaces: stamp,
        reason,
      });
      setDraft(undefined);
      return t('Saved {name}', { name });
    };
    showDialog(
      <Confirm title={`${t('Save')} · ${name}`} button={t('Save')} ready perform={perform}>
        <Difference before={base} after={files} />
      </Confirm>,
    );
  };
  return (
    <>
      {conflict && (
        <Conflict
          headline={t('Someone has changed this script while you were editing it.')}
          draft={draft}
          newest={newest}
          setDraft={setDraft}
        />
      )}
      <div class="card editing">
        <Code
          file={name}
          text={(draft ?? newest).files[name] ?? ''}
          readOnly={!may('admin')}
          onChange={(text) => setDraft({ stamp: newest.stamp, base: newest.files, ...draft, files: { [name]: text } })}
        />
      </div>
      {may('admin') && (
        <div class="toolbar">
          <span class="grow quiet">{query.data?.encoding}</span>
          <button disabled={!draft} onClick={() => setDraft(undefined)}>
            {t('Discard')}
          </button>
          <button
            class="primary"
            disabled={!draft || conflict}
            onClick={() => {
              if (draft) review(draft);
            }}
          >
            {t('Review and save')}
          </button>
        </div>
      )}
    </>
  );
}
