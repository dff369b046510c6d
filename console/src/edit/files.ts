// A draft is a set of texts by file name: a script, or a definition with the SQL files attached to it.

import { applyPatch, structuredPatch } from 'diff';
import { useState } from 'preact/hooks';

export type Files = Record<string, string | undefined>;

// `base` is what the user started from, and `stamp` is how the server knows that state.
export interface Draft<Stamp> {
  stamp: Stamp;
  base: Files;
  files: Files;
}

export function changedFiles(before: Files, after: Files): string[] {
  return Object.keys({ ...before, ...after }).filter((name) => before[name] !== after[name]);
}

// The user's changes on top of someone else's, or null if they collide.
export function mergeFiles(base: Files, mine: Files, theirs: Files): Files | null {
  const merged = { ...theirs };
  for (const name of changedFiles(base, mine)) {
    const [old, my, their] = [base[name], mine[name], theirs[name]];
    if (their === old || their === my) {
      merged[name] = my;
      continue;
    }
    if (old === undefined || my === undefined || their === undefined) return null;
    const text = applyPatch(their, structuredPatch('', '', old, my, '', '', { context: 1 }));
    if (text === false) return null;
    merged[name] = text;
  }
  return merged;
}

// Drafts outlive a look at another view, or a session that runs out; closing the page asks first.
const drafts = new Map<string, unknown>();
addEventListener('beforeunload', (event) => {
  if (drafts.size > 0) event.preventDefault();
});

export function useDraft<Stamp>(key: string): [Draft<Stamp> | undefined, (draft: Draft<Stamp> | undefined) => void] {
  const [draft, setDraft] = useState(drafts.get(key) as Draft<Stamp> | undefined);
  return [
    draft,
    (next) => {
      const kept = next && changedFiles(next.base, next.files).length > 0 ? next : undefined;
      if (kept) drafts.set(key, kept);
      else drafts.delete(key);
      setDraft(kept);
    },
  ];
}
