import { call, messageOf } from '../core/api';
import { t } from '../core/language';
import { Signal } from '../core/signal';
import type { LogPiece } from '../core/types';

export interface LogTarget {
  job: string;
  date: string;
  attempt: number;
}

export interface LogState {
  pieces: LogPiece[]; // adjoining parts of the file
  size: number;
  following: boolean;
  found?: number; // the offset of the line that a search has led to
  note?: string;
  problem?: string;
}

const PIECE = 48 * 1024;
const MOST_HELD = 5 * PIECE;
export const LARGEST_DOWNLOAD = 64 * 1024 * 1024;

function span(pieces: LogPiece[]): number {
  return (pieces.at(-1)?.next ?? 0) - (pieces[0]?.offset ?? 0);
}

// A small window on a log of any size, moved by byte offsets.
export class LogWindow {
  readonly state = new Signal<LogState>({ pieces: [], size: 0, following: true });
  // Each jump begins a new turn, and answers from an older one are dropped.
  private turn = 0;
  private growingIn?: number;

  constructor(private readonly target: LogTarget) {}

  close(): void {
    ++this.turn;
  }

  setFollowing(following: boolean): void {
    this.update({ following });
  }

  toEnd(): Promise<void> {
    return this.attempt(++this.turn, () => this.jump(-PIECE, true));
  }

  toStart(): Promise<void> {
    return this.attempt(++this.turn, () => this.jump(0, false));
  }

  async later(): Promise<void> {
    const { pieces, following } = this.state.value;
    const last = pieces.at(-1);
    if (!last) return this.toEnd();
    await this.grow(async () => {
      const piece = await this.read(last.next);
      if (following && piece.size - piece.next > PIECE) return this.jump(-PIECE, true);
      // Small additions join the last piece, so that a slow log does not become thousands of them.
      const kept =
        piece.next - last.offset <= PIECE
          ? [...pieces.slice(0, -1), { ...piece, offset: last.offset, text: last.text + piece.text }]
          : [...pieces, piece];
      while (span(kept) > MOST_HELD) kept.shift();
      return { pieces: piece.next > last.next ? kept : pieces, size: piece.size };
    });
  }

  async earlier(): Promise<void> {
    const { pieces } = this.state.value;
    const end = pieces[0]?.offset ?? 0;
    await this.grow(async () => {
      const kept = [...(await this.before(end, PIECE)), ...pieces];
      while (span(kept) > MOST_HELD) kept.pop();
      return { pieces: kept, following: false };
    });
  }

  // Searches the whole file on the server, a stretch at a time. Without a text, it looks for words that mean trouble.
  find(text: string | undefined, fromStart: boolean): Promise<void> {
    const turn = ++this.turn;
    const previous = fromStart ? undefined : this.state.value.found;
    this.update({ following: false });
    return this.attempt(turn, async () => {
      for (let offset = previous ?? 0; turn === this.turn; ) {
        const answer = await call('console find', { ...this.target, text, offset, skip_line: offset === previous });
        if (answer.found !== undefined) {
          const before = await this.before(answer.found, PIECE / 4);
          return { pieces: [...before, await this.read(answer.found)], size: answer.size, found: answer.found };
        }
        if (answer.next >= answer.size) break;
        offset = answer.next;
        this.update({ note: t('Searching… {n}%', { n: Math.floor((100 * offset) / answer.size) }) });
      }
      return { found: undefined, note: previous === undefined ? t('Nothing found') : t('No further match') };
    });
  }

  async whole(): Promise<Blob> {
    const parts: BlobPart[] = [];
    for (let offset = 0; offset < Math.min(this.state.value.size, LARGEST_DOWNLOAD); ) {
      const piece = await call('log read', { ...this.target, offset, length: 4 * 1024 * 1024, bytewise: true });
      if (piece.next <= offset) break;
      parts.push(Uint8Array.from(piece.text, (byte) => byte.charCodeAt(0)));
      offset = piece.next;
    }
    return new Blob(parts, { type: 'text/plain' });
  }

  private read(offset: number, length = PIECE): Promise<LogPiece> {
    return call('log read', { ...this.target, offset, length });
  }

  // The lines that end at `end`. A short first read finds where one begins.
  private async before(end: number, length: number): Promise<LogPiece[]> {
    const pieces: LogPiece[] = [];
    for (let offset = end > length ? (await this.read(end - length, 4096)).next : 0; offset < end; ) {
      const piece = await this.read(offset, end - offset);
      if (piece.next <= offset) break;
      pieces.push(piece);
      offset = piece.next;
    }
    return pieces;
  }

  private async jump(offset: number, following: boolean): Promise<Partial<LogState>> {
    const piece = await this.read(offset);
    return { pieces: [piece], size: piece.size, following, found: undefined };
  }

  private async grow(work: () => Promise<Partial<LogState>>): Promise<void> {
    const turn = this.turn;
    if (this.growingIn === turn) return;
    this.growingIn = turn;
    await this.attempt(turn, work);
    if (this.growingIn === turn) this.growingIn = undefined;
  }

  private async attempt(turn: number, work: () => Promise<Partial<LogState>>): Promise<void> {
    const change = await work().catch((error: unknown) => ({ problem: messageOf(error) }));
    if (turn === this.turn) this.update({ note: undefined, problem: undefined, ...change });
  }

  private update(change: Partial<LogState>): void {
    this.state.set({ ...this.state.value, ...change });
  }
}
