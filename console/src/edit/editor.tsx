import { useState } from 'preact/hooks';
import { may } from '../core/api';
import { t } from '../core/language';
import { useQuery } from '../core/query';
import { changedLink, go, replace, useParams, viewLink } from '../core/route';
import type { Kind } from '../core/types';
import { Badge, Field, Pending, Tabs } from '../parts/basics';
import { closeDialog, Dialog, showDialog } from '../parts/dialog';
import { kindOf } from '../views/jobs';
import { Code } from './code';
import { Conflict } from './difference';
import { useDraft, type Files } from './files';
import { Form } from './form';
import { History } from './history';
import { BODY, filesOf, Review } from './review';
import { ScriptEditor } from './script';

function NameForm({ label, pattern, onName }: { label: string; pattern: string; onName: (name: string) => void }) {
  const [name, setName] = useState('');
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        closeDialog();
        onName(name.trim());
      }}
    >
      <Field label={label}>
        <input
          name="name"
          required
          autofocus
          autocomplete="off"
          pattern={pattern}
          value={name}
          onInput={(event) => setName(event.currentTarget.value)}
        />
      </Field>
      <footer>
        <button type="submit" class="primary">
          {t('Continue')}
        </button>
      </footer>
    </form>
  );
}

function template(kind: Kind, name: string): string {
  const job = { name: name.split('.')[1], steps: [{ command: ['echo', '${TXDATE}'] }] };
  return `${JSON.stringify(kind === 'job' ? job : { weekend: ['sat', 'sun'] }, null, 2)}\n`;
}

function Editor({ kind, name }: { kind: Kind; name: string }) {
  const params = useParams();
  const query = useQuery('console definition', { kind, name });
  const scripts =
    useQuery('script list', kind === 'job' && query.data ? { job: name } : null)
      .data?.map((script) => script.name)
      .filter((file) => !file.endsWith('.bak')) ?? [];
  const [draft, setDraft] = useDraft<number>(`${kind} ${name}`);
  const saved = query.data;
  const isNew = query.error?.status === 404 && (params.new !== undefined || draft !== undefined);
  if (!saved && !isNew) return <Pending query={query} />;

  const readOnly = !may('admin');
  const newest = { stamp: saved?.version ?? 0, files: filesOf(saved) };
  const files = draft?.files ?? (saved ? newest.files : { [BODY]: template(kind, name) });
  const setFiles = (next: Files) => setDraft({ stamp: newest.stamp, base: newest.files, ...draft, files: next });
  const conflict = draft && draft.stamp !== newest.stamp;
  // A link from a run names the version that it ran with, which is worth a look only if that is not the newest.
  const tab = params.part ?? (Number(params.version) < newest.stamp ? 'history' : BODY);
  const script = tab.startsWith('bin/') ? tab.slice('bin/'.length) : undefined;
  const tabs: [string, string][] = [
    ...Object.keys(files)
      .filter((file) => files[file] !== undefined)
      .map((file): [string, string] => [file, file === BODY ? t('Definition') : file]),
    ...[...new Set(script ? [...scripts, script] : scripts)].map((file): [string, string] => [
      `bin/${file}`,
      `bin/${file}`,
    ]),
  ];
  if (saved) tabs.push(['history', t('History')]);

  const addFile = () => {
    const add = (file: string) => {
      const isScript = /\.(pl|sh)$/.test(file);
      if (!isScript) setFiles({ ...files, [file]: files[file] ?? '' });
      go(changedLink({ part: isScript ? `bin/${file}` : file }));
    };
    showDialog(
      <Dialog title={t('Add a file')}>
        <NameForm
          label={t('A script (.pl, .sh), or a file that a step names (.sql)')}
          pattern="[^\/.][^\/]*\.\w+"
          onName={add}
        />
      </Dialog>,
    );
  };
  const review = (after: Files) => {
    const onSaved = () => {
      setDraft(undefined);
      if (after === files) replace(changedLink({ version: undefined }));
      else go(viewLink('jobs', { kind }));
    };
    showDialog(
      <Review
        kind={kind}
        name={name}
        version={draft?.stamp ?? newest.stamp}
        before={draft?.base ?? newest.files}
        after={after}
        onSaved={onSaved}
      />,
    );
  };
  const text = {
    text: files[tab] ?? '',
    readOnly,
    onChange: (changed: string) => setFiles({ ...files, [tab]: changed }),
  };

  return (
    <>
      <div class="toolbar">
        <h1>{name}</h1>
        {saved && (
          <span class="quiet">
            {t('version {n}', { n: saved.version })} · {saved.author} · {saved.at}
          </span>
        )}
        {saved?.edited && (
          <span title={t('etlctl apply refuses to undo this edit until the job files have it too.')}>
            <Badge tone="info">{t('edited in the console')}</Badge>
          </span>
        )}
        {(draft ?? isNew) && <Badge tone="warn">{t('not saved')}</Badge>}
        <span class="grow" />
        {kind === 'job' && saved && (
          <>
            <a href={viewLink('graph', { job: name })}>{t('Graph')}</a>
            <a href={viewLink('grid', { filter: name })}>{t('Grid')}</a>
          </>
        )}
      </div>
      <div class="tab-bar">
        <Tabs name="part" look="tabs" value={tab} tabs={tabs} />
        {kind === 'job' && !readOnly && (
          <button class="flat" onClick={addFile}>
            + {t('Add a file')}
          </button>
        )}
      </div>
      {script ? (
        <ScriptEditor key={script} job={name} name={script} exists={scripts.includes(script)} />
      ) : tab === 'history' && saved ? (
        <History
          kind={kind}
          name={name}
          newest={saved}
          restore={(old) => {
            setFiles(old);
            go(changedLink({ part: BODY, version: undefined }));
          }}
        />
      ) : (
        <>
          {conflict && (
            <Conflict
              headline={
                saved
                  ? t('{who} changed this at {time}, while you were editing it.', { who: saved.author, time: saved.at })
                  : t('Someone has removed this while you were editing it.')
              }
              draft={draft}
              newest={newest}
              setDraft={setDraft}
            />
          )}
          <div class="card editing">
            {tab === BODY && <Form kind={kind} {...text} />}
            <Code file={tab} {...text} />
          </div>
          {!readOnly && (
            <div class="toolbar">
              {tab !== BODY ? (
                <button
                  onClick={() => {
                    setFiles({ ...files, [tab]: undefined });
                    go(changedLink({ part: BODY }));
                  }}
                >
                  {t('Remove this file')}
                </button>
              ) : (
                saved && kind !== 'system' && <button onClick={() => review({})}>{t('Remove')}</button>
              )}
              <span class="grow" />
              <button disabled={!draft} onClick={() => setDraft(undefined)}>
                {t('Discard')}
              </button>
              <button class="primary" disabled={(!draft && !isNew) || conflict} onClick={() => review(files)}>
                {t('Review and save')}
              </button>
            </div>
          )}
        </>
      )}
    </>
  );
}

export function EditorView() {
  const params = useParams();
  const kind = kindOf(params.kind);
  if (params.name) return <Editor key={`${kind} ${params.name}`} kind={kind} name={params.name} />;
  const isJob = kind === 'job';
  return (
    <div class="card sign-in">
      <h1>{isJob ? t('New job') : t('New calendar')}</h1>
      <NameForm
        label={isJob ? t('Its name, as SYSTEM.JOB') : t('Name')}
        pattern={isJob ? '\\w+\\.\\w+' : '.*\\S.*'}
        onName={(name) => replace(changedLink({ name: isJob ? name.toUpperCase() : name, new: '1' }))}
      />
    </div>
  );
}
