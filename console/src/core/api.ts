import { t } from './language';
import { Signal } from './signal';
import type { Answers, Role, Session } from './types';

export type Arguments = Record<string, unknown>;

export class ApiError extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

export const session = new Signal<Session | null>(null);
// Counts up whenever the store may have changed.
export const changes = new Signal(0);
export const connected = new Signal(true);

export function may(role: Role): boolean {
  const ranks: Role[] = ['viewer', 'operator', 'admin'];
  return session.value !== null && ranks.indexOf(session.value.role) >= ranks.indexOf(role);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export async function request<Answer>(method: string, path: string, body?: Arguments): Promise<Answer> {
  const response = await fetch(`api/${path}`, {
    method,
    headers: { 'Content-Type': 'application/json' },
    body: JSON.stringify(body),
  }).catch(() => {
    throw new ApiError(t('etlagent cannot be reached.'), 0);
  });
  if (response.ok) return (await response.json()) as Answer;
  if (response.status === 401) session.set(null);
  const refusal = (await response.json().catch(() => ({}))) as { error?: string };
  throw new ApiError(refusal.error ?? response.statusText, response.status);
}

export function call<Command extends keyof Answers>(command: Command, args: Arguments): Promise<Answers[Command]> {
  return request('POST', command.replace(' ', '/'), args);
}

export function noteChange(): void {
  changes.set(changes.value + 1);
}

export function pause(millis: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, millis));
}

// A browser allows a host only a few connections, so a hidden tab holds none.
export async function watchChanges(watched: Session): Promise<void> {
  let version: number | undefined;
  while (session.value === watched) {
    if (document.hidden) {
      await pause(500);
      continue;
    }
    try {
      const answer = await request<{ version: number }>(
        'GET',
        version === undefined ? 'changes' : `changes?since=${version}`,
      );
      if (answer.version !== version) noteChange();
      version = answer.version;
      connected.set(true);
    } catch {
      version = undefined;
      connected.set(session.value !== watched);
      await pause(2000);
    }
  }
}
