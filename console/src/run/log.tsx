import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { size } from '../core/format';
import { t } from '../core/language';
import { useSignal } from '../core/signal';
import type { LogPiece } from '../core/types';
import { Check, Problem } from '../parts/basics';
import { LARGEST_DOWNLOAD, LogWindow, type LogTarget } from './log_window';

const FOLLOW_EVERY = 500;
const TROUBLE = /^(.*(?:error|fail|fatal|exception|rejected|not done).*\n?)/im;

// Ordinary lines stay in large text nodes, which is what keeps drawing quick.
function Piece({ piece, found }: { piece: LogPiece; found: boolean }) {
  return useMemo(() => {
    const cut = found ? piece.text.indexOf('\n') + 1 || piece.text.length : 0;
    return (
      <pre>
        {found && <mark>{piece.text.slice(0, cut)}</mark>}
        {piece.text
          .slice(cut)
          .split(TROUBLE)
          .map((part, i) => (i % 2 === 1 ? <em key={i}>{part}</em> : part))}
      </pre>
    );
  }, [piece, found]);
}

async function download(log: LogWindow, file: string): Promise<void> {
  const link = Object.assign(document.createElement('a'), {
    href: URL.createObjectURL(await log.whole()),
    download: file.split('/').at(-1),
  });
  link.click();
  URL.revokeObjectURL(link.href);
}

export function Log({ target, live }: { target: LogTarget; live: boolean }) {
  const [log] = useState(() => new LogWindow(target));
  const state = useSignal(log.state);
  const scroller = useRef<HTMLDivElement>(null);
  const searched = useRef<string>();
  const [first, last] = [state.pieces[0], state.pieces.at(-1)];

  useEffect(() => () => log.close(), []);
  // It also reads once more when the attempt ends, for the last lines.
  useEffect(() => {
    let timer = 0;
    let ended = false;
    const follow = async (times: number) => {
      if (log.state.value.following) await log.later();
      if (!ended && times > 1) timer = window.setTimeout(() => void follow(times - 1), FOLLOW_EVERY);
    };
    void follow(live ? Infinity : 2);
    return () => {
      ended = true;
      clearTimeout(timer);
    };
  }, [live]);
  useLayoutEffect(() => {
    if (state.following) scroller.current?.scrollTo(0, scroller.current.scrollHeight);
  }, [last, state.following]);
  useLayoutEffect(() => {
    scroller.current?.querySelector('mark')?.scrollIntoView({ block: 'center' });
  }, [state.found]);

  const search = (text: string | undefined) => {
    void log.find(text, text !== searched.current || text === undefined);
    searched.current = text;
  };
  const onScroll = () => {
    const { scrollTop = 0, scrollHeight = 0, clientHeight = 0 } = scroller.current ?? {};
    if (state.following && scrollHeight - scrollTop - clientHeight > 60) log.setFollowing(false);
  };
  return (
    <div class="log">
      <div class="line">
        <input
          type="search"
          aria-label={t('Search the whole log')}
          placeholder={t('Search the whole log')}
          maxLength={200}
          onKeyDown={({ key, currentTarget: { value } }) => {
            if (key === 'Enter' && value) search(value);
          }}
        />
        <button onClick={() => search(undefined)}>{t('First error')}</button>
        <button onClick={() => void log.toStart().then(() => scroller.current?.scrollTo(0, 0))}>{t('Start')}</button>
        <button onClick={() => void log.toEnd()}>{t('End')}</button>
        {live && (
          <Check
            label={t('Follow')}
            checked={state.following}
            onChange={(on) => {
              if (on) void log.toEnd();
              else log.setFollowing(false);
            }}
          />
        )}
        <span class="quiet" role="status">
          {state.note}
        </span>
      </div>
      {state.problem && !(live && !first) && <Problem>{state.problem}</Problem>}
      <div class="text" ref={scroller} tabIndex={0} role="log" aria-live="off" onScroll={onScroll}>
        {first && first.offset > 0 && <button onClick={() => void log.earlier()}>{t('Earlier lines')}</button>}
        {state.pieces.map((piece) => (
          <Piece key={piece.offset} piece={piece} found={piece.offset === state.found} />
        ))}
        {last && last.next < state.size && !state.following && (
          <button onClick={() => void log.later()}>{t('Later lines')}</button>
        )}
      </div>
      {first && (
        <div class="line quiet">
          <span class="grow cut" title={first.file}>
            LOG/{first.file}
          </span>
          {size(state.size)}
          {state.size <= LARGEST_DOWNLOAD && (
            <button class="flat" onClick={() => void download(log, first.file)}>
              {t('Download')}
            </button>
          )}
        </div>
      )}
    </div>
  );
}
