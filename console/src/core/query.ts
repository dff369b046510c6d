import { useEffect, useState } from 'preact/hooks';
import { ApiError, call, changes, type Arguments } from './api';
import type { Answers } from './types';

export interface Query<Data> {
  data?: Data;
  error?: ApiError;
  // Whether `data` or `error` answers the present arguments; until then the previous answer stays, to avoid a flash.
  current: boolean;
}

const SHORTEST_REST = 400;
// A view rests this many times as long as its answer took, so that consoles leave the master to its work.
const REST_FACTOR = 10;
const LONGEST_REST = 5000;

// Asks a command now, after every change in the store, and at the latest after `every` ms, as time alone changes
// forecasts. Null arguments ask nothing.
export function useQuery<Command extends keyof Answers>(
  command: Command,
  args: Arguments | null,
  every = 15000,
): Query<Answers[Command]> {
  const key = JSON.stringify(args);
  const [answer, setAnswer] = useState<{ key?: string; data?: Answers[Command]; error?: ApiError }>({});

  useEffect(() => {
    if (args === null) return;
    let ended = false;
    let asking = false;
    let seen = changes.value;
    let restUntil = 0;
    let timer = 0;
    const plan = () => {
      if (asking || ended) return;
      clearTimeout(timer);
      const rest = restUntil - performance.now();
      timer = window.setTimeout(
        () => {
          if (!document.hidden) void ask();
        },
        seen === changes.value ? Math.max(every, rest) : rest,
      );
    };
    const ask = async () => {
      const began = performance.now();
      asking = true;
      seen = changes.value;
      const outcome = await call(command, args).then(
        (data) => ({ data }),
        (error: unknown) => ({ error: error as ApiError }),
      );
      if (ended) return;
      // Without a connection the last answer stays, under the shell's warning.
      const unreachable = 'error' in outcome && outcome.error.status === 0;
      setAnswer((last) => ({ ...(unreachable && last.key === key && last), key, ...outcome }));
      const now = performance.now();
      restUntil = now + Math.min(LONGEST_REST, Math.max(SHORTEST_REST, REST_FACTOR * (now - began)));
      // A daemon that comes back need not change the store.
      if (unreachable || ('error' in outcome && outcome.error.status >= 500)) {
        seen = -1;
        restUntil = now + 2000;
      }
      asking = false;
      plan();
    };
    const wake = () => {
      seen = -1;
      plan();
    };
    const unlisten = changes.listen(plan);
    document.addEventListener('visibilitychange', wake);
    void ask();
    return () => {
      ended = true;
      clearTimeout(timer);
      unlisten();
      document.removeEventListener('visibilitychange', wake);
    };
  }, [command, key, every]);

  return { data: answer.data, error: answer.error, current: answer.key === key };
}
