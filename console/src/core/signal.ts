import { useEffect, useReducer } from 'preact/hooks';

// A value outside the component tree that components can follow.
export class Signal<Value> {
  private readonly listeners = new Set<() => void>();

  constructor(private current: Value) {}

  get value(): Value {
    return this.current;
  }

  set(value: Value): void {
    if (value === this.current) return;
    this.current = value;
    for (const listener of [...this.listeners]) listener();
  }

  listen(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }
}

export function useSignal<Value>(signal: Signal<Value>): Value {
  const [, redraw] = useReducer<number, undefined>((count) => count + 1, 0);
  const seen = signal.value;
  useEffect(() => {
    if (signal.value !== seen) redraw(undefined);
    return signal.listen(() => redraw(undefined));
  }, [signal]);
  return seen;
}
