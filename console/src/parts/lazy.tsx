import type { ComponentType } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { messageOf } from '../core/api';
import { Pending, Problem } from './basics';

// A view whose libraries are large, and fetched only when it is first shown.
export function lazy<Props extends object>(load: () => Promise<ComponentType<Props>>): ComponentType<Props> {
  return function Lazy(props: Props) {
    const [{ View, problem }, setLoaded] = useState<{ View?: ComponentType<Props>; problem?: string }>({});
    useEffect(() => {
      load().then(
        (loaded) => setLoaded({ View: loaded }),
        (error: unknown) => setLoaded({ problem: messageOf(error) }),
      );
    }, []);
    return View ? <View {...props} /> : problem ? <Problem>{problem}</Problem> : <Pending query={{ current: false }} />;
  };
}
