import { CHINESE } from './chinese';
import { Signal } from './signal';

// Phrases are written in English where they are used; one that has no translation does not compile.
export type Phrase = keyof typeof CHINESE;
export type Language = 'en' | 'zh';

const STORED_AS = 'etlauto.language';

export const language = new Signal<Language>(
  (localStorage.getItem(STORED_AS) ?? navigator.language).startsWith('zh') ? 'zh' : 'en',
);

export function toggleLanguage(): void {
  language.set(language.value === 'en' ? 'zh' : 'en');
  localStorage.setItem(STORED_AS, language.value);
}

// "{n}" is a value, and "{n:job|jobs}" the word that fits it.
export function t(phrase: Phrase, values: Record<string, string | number> = {}): string {
  const text = language.value === 'zh' ? CHINESE[phrase] : phrase;
  return text.replace(/\{(\w+)(?::([^|}]*)\|([^}]*))?\}/g, (_, name: string, one?: string, many?: string) => {
    const value = values[name] ?? '';
    return (value === 1 ? one : many) ?? value.toLocaleString('en');
  });
}

// A word from the server, such as an event's kind. One that is not known here is shown as it came.
export function word(name: string): string {
  const spaced = name.replaceAll('_', ' ');
  return Object.hasOwn(CHINESE, spaced) ? t(spaced as Phrase) : spaced;
}
